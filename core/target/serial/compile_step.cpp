#include "ir/ops/map.hpp"
#include "ir/ops/reduce.hpp"
#include "target/serial/step_program.hpp"

namespace wavefuse::core {
namespace {

class StepCompiler {
 public:
  explicit StepCompiler(const Graph& step) : step_(step), values_(step.nodes.size()), uses_(step.nodes.size()) {}

  StepProgram compile(std::size_t inputs) && {
    const std::size_t states = step_.inputs.size() - inputs;
    for (std::size_t i = inputs; i < step_.inputs.size(); i++) allocate_parts(step_.inputs[i]);
    program_.state_count = static_cast<int>(program_.registers.size());
    for (std::size_t i = 0; i < inputs; i++)
      std::ranges::copy(allocate_parts(step_.inputs[i]), std::back_inserter(program_.inputs));
    for (const NodeId id : step_.outputs) uses_[id]++;
    for (const Node& node : step_.nodes) {
      for (const NodeId arg : node.args) uses_[arg]++;
    }
    for (NodeId id = 0; id < std::ssize(step_.nodes); id++) {
      if (values_[id].empty() && !is_deferred(id)) values_[id] = computed(step_[id]);
    }

    // A state may be a result, or another's next value, and so is copied aside before any is replaced.
    std::vector<Place> outputs;
    for (const NodeId id : step_.outputs) {
      for (const Place part : values_[id])
        outputs.push_back(part.at < program_.state_count ? add(Code::copy, {part}) : part);
    }
    for (std::size_t i = states; i-- > 0;) {
      const Parts& state = values_[step_.inputs[inputs + i]];
      for (auto part = state.rbegin(); part != state.rend(); ++part, outputs.pop_back()) {
        const int from = widened(outputs.back(), part->width).at;
        program_.code.push_back({Code::copy, part->at, from, from, from, part->width});
      }
    }
    program_.results = std::move(outputs);
    return std::move(program_);
  }

 private:
  using Code = StepProgram::Code;
  using Place = StepProgram::Place;
  using Parts = std::vector<Place>;

  Place allocate(int width, double value = 0) {
    program_.registers.resize(program_.registers.size() + width, value);
    return {static_cast<int>(program_.registers.size()) - width, width};
  }

  const Parts& allocate_parts(NodeId id) {
    while (std::ssize(values_[id]) < part_count(step_[id].dtype)) {
      values_[id].push_back(allocate(static_cast<int>(count_of(step_[id]))));
    }
    return values_[id];
  }

  Place widened(Place x, int width) {
    if (x.width == width) return x;
    const Place to = allocate(width);
    program_.code.push_back({Code::fill, to.at, x.at, x.at, x.at, width});
    return to;
  }

  Place add(Code code, Parts args, ScalarOp op = {}) {
    const int width = std::ranges::max(args, {}, &Place::width).width;
    for (Place& arg : args) arg = widened(arg, width);
    const Place to = allocate(code == Code::sum ? 1 : width);
    program_.code.push_back(
        {code, to.at, args[0].at, args[args.size() / 2].at, args.back().at, width, function_of(op).exact});
    return to;
  }

  bool is_map(NodeId id, ScalarOp op) const {
    return step_[id].as<op::Map>() != nullptr && step_[id].as<op::Map>()->op == op;
  }

  // A real product that is read only once is computed where it is, so that a sum can take it in.
  bool is_deferred(NodeId id) const {
    return is_map(id, ScalarOp::multiply) && !is_complex(step_[id].dtype) && uses_[id] == 1 &&
           !contains(step_.outputs, id);
  }

  Parts factors_of(NodeId product) { return {value(step_[product].args[0])[0], value(step_[product].args[1])[0]}; }

  const Parts& value(NodeId id) {
    if (values_[id].empty()) values_[id] = {add(Code::multiply, factors_of(id))};
    return values_[id];
  }

  Parts computed(const Node& node) {
    if (const auto* literal = node.as<op::Scalar>()) {
      Parts parts{allocate(1, literal->value.real())};
      if (is_complex(node.dtype)) parts.push_back(allocate(1, literal->value.imag()));
      return parts;
    }
    if (node.as<op::Reduce>() != nullptr) return each_part(Code::sum, value(node.args[0]));
    const ScalarOp op = node.as<op::Map>()->op;
    if ((op == ScalarOp::add || op == ScalarOp::subtract) && is_deferred(node.args[1])) {
      Parts args = factors_of(node.args[1]);
      args.push_back(value(node.args[0])[0]);
      return {add(op == ScalarOp::add ? Code::multiply_add : Code::multiply_subtract, args)};
    }
    std::vector<Parts> args;
    args.reserve(node.args.size());
    for (const NodeId arg : node.args) args.push_back(value(arg));
    Parts parts = applied(op, args.front(), args[args.size() / 2], args.back());
    for (Place& part : parts) part = widened(part, static_cast<int>(count_of(node)));
    return parts;
  }

  // The same instruction for the real and the imaginary part. A real argument serves for both.
  template <class... More>
  Parts each_part(Code code, const Parts& first, const More&... more) {
    Parts parts{add(code, {first.front(), more.front()...})};
    if (std::max({first.size(), more.size()...}) > 1) parts.push_back(add(code, {first.back(), more.back()...}));
    return parts;
  }

  Parts applied(ScalarOp op, const Parts& x, const Parts& y, const Parts& z) {
    if (op == ScalarOp::multiply && y.size() > 1) {
      return {add(Code::multiply_subtract, {x[1], y[1], add(Code::multiply, {x[0], y[0]})}),
              add(Code::multiply_add, {x[1], y[0], add(Code::multiply, {x[0], y[1]})})};
    }
    // clang-format off
    switch (op) {
      case ScalarOp::cast: return {x[0], allocate(1)};
      case ScalarOp::real: return {x[0]};
      case ScalarOp::imag: return {x[1]};
      case ScalarOp::complex: return {x[0], y[0]};
      case ScalarOp::conj: return {x[0], add(Code::negate, {x[1]})};
      case ScalarOp::abs2: return {add(Code::multiply_add, {x[1], x[1], add(Code::multiply, {x[0], x[0]})})};
      case ScalarOp::negate: return each_part(Code::negate, x);
      case ScalarOp::add: return each_part(Code::add, x, y);
      case ScalarOp::subtract: return each_part(Code::subtract, x, y);
      case ScalarOp::multiply: return each_part(Code::multiply, x, y);
      case ScalarOp::divide: return each_part(Code::divide, x, y);
      case ScalarOp::where: return each_part(Code::where, x, y, z);
      case ScalarOp::abs: return each_part(Code::abs, x);
      case ScalarOp::sqrt: return each_part(Code::sqrt, x);
      case ScalarOp::hypot: return each_part(Code::length, x, y);
      case ScalarOp::less: return each_part(Code::less, x, y);
      case ScalarOp::min: return each_part(Code::min, x, y);
      case ScalarOp::max: return each_part(Code::max, x, y);
      default: return {add(Code::other, {x[0], y[0], z[0]}, op)};
    }
    // clang-format on
  }

  const Graph& step_;
  std::vector<Parts> values_;
  std::vector<int> uses_;
  StepProgram program_;
};

}  // namespace

StepProgram compile_step(const Graph& step, std::size_t inputs) { return StepCompiler(step).compile(inputs); }

}  // namespace wavefuse::core
