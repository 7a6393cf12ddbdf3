// Random kernels on small whole numbers, so that a point-by-point evaluation must match exactly.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cpu/harness.hpp"

namespace wavefuse::core::test {
namespace {

constexpr std::int64_t input_count = 20000;
constexpr BufferId input = 0;
constexpr BufferId output = 1;

Sizes extents(const Variables& variables) {
  Sizes sizes;
  for (const Variable variable : variables) sizes.push_back(variable.extent);
  return sizes;
}

Variables operator+(Variables a, const Variables& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Kernel kernel() {
    kernel_.batch = variables(2);
    Variables outer = kernel_.batch;
    if (below(4) == 0) {
      const Variable serial = variable();
      kernel_.accumulation = {reduce_op(), serial};
      outer.push_back(serial);
    }
    const std::int64_t budget = budget_;
    for (std::int64_t count = below(3); count > 0; --count) {
      const Variables axes = variables(2);
      const Variables over = variables(1) + Variables{variable()};
      const Program code = program(outer + axes + over);
      kernel_.phases.push_back({axes, code, static_cast<ValueId>(code.size()) - 1, Reduction{reduce_op(), over}});
      budget_ = budget;
    }
    add_sink(outer);
    return kernel_;
  }

 private:
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  std::int64_t one_of(std::initializer_list<std::int64_t> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }
  ReduceOp reduce_op() { return static_cast<ReduceOp>(below(3)); }

  Variable variable() {
    const std::int64_t extent = std::min(budget_, one_of({1, 2, 3, 5, 8, 12, 37, 64, 130, 512, 1201, 20000}));
    budget_ /= extent;
    return {next_id_++, extent};
  }

  Variables variables(int most) {
    Variables result(below(most + 1));
    for (Variable& each : result) each = variable();
    return result;
  }

  Index index(const Variables& over, int depth = 0) {
    Index result = below(3) == 0 ? flatten(over) : Index(below(9) - 4);
    for (const Variable each : over) result = result + Index(each) * one_of({0, 0, 0, 1, 1, 2, -1, 7, 64});
    if (depth == 2) return result;
    const std::int64_t kind = below(8);
    if (kind == 0) return result + index(over, depth + 1) / one_of({2, 4, 30, 64});
    if (kind == 1) return index(over, depth + 1) % one_of({2, 3, 32, 100, 700});
    return kind == 2 ? clamp(index(over, depth + 1), 3, 300) : result;
  }

  Index within(const Index& any, std::int64_t count) { return below(2) == 0 ? any % count : clamp(any, 0, count - 1); }

  Program program(const Variables& over) {
    Program code;
    const auto earlier = [&] { return static_cast<ValueId>(below(std::ssize(code))); };
    for (std::int64_t count = 1 + below(7); count > 0; --count) {
      Instruction next{code::Load{input, within(index(over), input_count)}, DType::float64};
      const std::int64_t kind = below(code.empty() ? 4 : 10);
      const auto last = static_cast<ValueId>(code.size()) - 1;
      if (kind == 0) next.code = code::Position{index(over)};
      if (kind == 1 && !code.empty()) next.code = code::Scalar{static_cast<double>(below(5))};
      if (kind == 2 && !kernel_.phases.empty()) next.code = read(over);
      if (kind == 4) next.code = code::Select{index(over), 1 + below(200), last, earlier()};
      if (kind == 5) next.code = code::Load{input, Index::value_of(last, 50) + within(index(over), 1000)};
      if (kind > 5) next.code = code::Apply{kind > 7 ? ScalarOp::subtract : ScalarOp::add, {earlier(), last}};
      code.push_back(next);
    }
    return code;
  }

  code::Read read(const Variables& over) {
    code::Read result{static_cast<int>(below(std::ssize(kernel_.phases))), {}};
    for (const Variable axis : kernel_.phases[result.phase].axes) result.at.push_back(within(index(over), axis.extent));
    return result;
  }

  void add_sink(const Variables& outer) {
    Sink& sink = kernel_.sink;
    sink.axes = variables(2);
    sink.program = program(outer + sink.axes);
    sink.buffer = output;
    Variables all = kernel_.batch + sink.axes;
    if (below(2) == 0) std::shuffle(all.begin(), all.end(), random_);
    const Index place = (flatten(all) + one_of({0, 0, 5})) % point_count(all);
    const std::int64_t stores = 1 + below(2);
    for (int i = 0; i < stores; ++i) {
      sink.stores.push_back({place * stores + i, std::max(0, static_cast<ValueId>(sink.program.size()) - 1 - i)});
    }
    if (below(3) == 0) sink.guards.push_back({index(all), 1 + below(500)});
  }

  std::mt19937_64 random_;
  Kernel kernel_;
  int next_id_ = 0;
  std::int64_t budget_ = 40000;
};

class Reference {
 public:
  Reference(const Kernel& kernel, const std::vector<double>& data) : kernel_(kernel), data_(data) {}

  void run(std::vector<double>& out) {
    const auto& accumulation = kernel_.accumulation;
    std::vector<bool> written(out.size());
    for_each_point(kernel_.batch + (accumulation ? Variables{accumulation->serial} : Variables{}), [&] {
      results_.clear();
      for (const Phase& phase : kernel_.phases) results_.push_back(reduce(phase));
      for_each_point(kernel_.sink.axes, [&] {
        if (!hold(kernel_.sink.guards)) return;
        evaluate(kernel_.sink.program);
        for (const Store& store : kernel_.sink.stores) {
          const std::int64_t at = value_of(store.offset);
          out.at(at) = written[at] ? fold(accumulation->op, out[at], values_[store.value]) : values_[store.value];
          written[at] = true;
        }
      });
    });
  }

 private:
  static double fold(ReduceOp op, double a, double b) {
    if (op == ReduceOp::sum) return a + b;
    return op == ReduceOp::min ? std::min(a, b) : std::max(a, b);
  }

  void for_each_point(const Variables& variables, const std::function<void()>& visit, std::size_t depth = 0) {
    if (depth == variables.size()) return visit();
    std::int64_t& at = at_[variables[depth].id];
    for (at = 0; at < variables[depth].extent; ++at) for_each_point(variables, visit, depth + 1);
  }

  std::int64_t value_of(const Atom& atom) const {
    if (atom.kind == Atom::Kind::variable) return at_[atom.id];
    if (atom.kind == Atom::Kind::quotient) return value_of(*atom.operand) / atom.divisor;
    if (atom.kind == Atom::Kind::remainder) return value_of(*atom.operand) % atom.divisor;
    const auto inner = atom.operand ? value_of(*atom.operand) : static_cast<std::int64_t>(values_[atom.id]);
    return std::clamp(inner, atom.low, atom.high);
  }

  std::int64_t value_of(const Index& index) const {
    std::int64_t sum = index.constant();
    for (const Term& term : index.terms()) sum += term.coefficient * value_of(term.atom);
    return sum;
  }

  bool holds(const Index& index, std::int64_t count) const { return value_of(index) >= 0 && value_of(index) < count; }
  bool hold(const std::vector<Guard>& guards) const {
    return std::all_of(guards.begin(), guards.end(),
                       [&](const Guard& guard) { return holds(guard.index, guard.count); });
  }

  double value_of(const Instruction& instruction) const {
    if (const auto* scalar = instruction.as<code::Scalar>()) return scalar->value.real();
    if (const auto* position = instruction.as<code::Position>()) return static_cast<double>(value_of(position->index));
    if (const auto* load = instruction.as<code::Load>()) return data_.at(value_of(load->offset));
    if (const auto* select = instruction.as<code::Select>()) {
      return values_[holds(select->index, select->count) ? select->inside : select->outside];
    }
    if (const auto* read = instruction.as<code::Read>()) {
      Indices at;
      for (const Index& index : read->at) at.emplace_back(value_of(index));
      return results_[read->phase].at(flatten(at, extents(kernel_.phases[read->phase].axes)).constant());
    }
    const auto& apply = std::get<code::Apply>(instruction.code);
    return values_[apply.args[0]] + (apply.op == ScalarOp::add ? 1 : -1) * values_[apply.args[1]];
  }

  void evaluate(const Program& program) {
    values_.clear();
    for (const Instruction& instruction : program) values_.push_back(value_of(instruction));
  }

  std::vector<double> reduce(const Phase& phase) {
    const auto& reduction = std::get<Reduction>(phase.work);
    std::vector<double> result;
    for_each_point(phase.axes, [&] {
      std::optional<double> total;
      for_each_point(reduction.over, [&] {
        evaluate(phase.program);
        total = total ? fold(reduction.op, *total, values_[phase.value]) : values_[phase.value];
      });
      result.push_back(total.value_or(0));
    });
    return result;
  }

  const Kernel& kernel_;
  const std::vector<double>& data_;
  std::array<std::int64_t, 32> at_{};
  std::vector<double> values_;
  std::vector<std::vector<double>> results_;
};

TEST_CASE("random kernels match a point-by-point evaluation") {
  std::vector<double> data = noise<double>(input_count);
  for (double& value : data) value = std::round(value * 60);
  const unsigned count = std::getenv("WAVEFUSE_SANITIZED") == nullptr ? 500 : 100;  // the reference is slow there
  for (unsigned seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    const Kernel kernel = Generator(seed).kernel();
    std::vector<double> result(point_count(kernel.batch + kernel.sink.axes) * kernel.sink.stores.size(), 0.5);
    std::vector<double> expected = result;
    Reference(kernel, data).run(expected);

    OneStep step;
    step.add(DType::float64, data);
    step.add(DType::float64, result);
    step.run(kernel);
    REQUIRE((result == expected));
  }
}

}  // namespace
}  // namespace wavefuse::core::test
