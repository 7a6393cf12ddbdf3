// Elementwise operations: type promotion, and complex functions written in real ones.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ir/builder.hpp"
#include "ir/named_functions.hpp"
#include "ir/ops/map.hpp"
#include "ir/ops/views/broadcast.hpp"
#include "ir/ops/views/reshape.hpp"

namespace wavefuse::core {

// Works in one precision, on arguments that are already in it.
class Elementwise {
 public:
  Elementwise(Builder& builder, bool wide) : builder_(builder), wide_(wide) {}

  NodeId unary(int op, NodeId x) { return complex(x) ? complex_unary(op, x) : real_unary(op, x); }

  NodeId binary(int op, NodeId a, NodeId b) {
    // clang-format off
    switch (op) {
      case WF_MAP_ADD: return alike(ScalarOp::add, a, b);
      case WF_MAP_SUBTRACT: return alike(ScalarOp::subtract, a, b);
      case WF_MAP_MULTIPLY: return multiply(a, b);
      case WF_MAP_DIVIDE: return divide(a, b);
      case WF_MAP_POWER: return power(a, b);
      case WF_MAP_MODULO: return ordered(ScalarOp::modulo, "%", a, b);
      case WF_MAP_COMPLEX: return ordered(ScalarOp::complex, "complex", a, b);
      case WF_MAP_ATAN2: return ordered(ScalarOp::atan2, "atan2", a, b);
      case WF_MAP_HYPOT: return ordered(ScalarOp::hypot, "hypot", a, b);
      case WF_MAP_MIN: return ordered(ScalarOp::min, "min", a, b);
      case WF_MAP_MAX: return ordered(ScalarOp::max, "max", a, b);
      case WF_MAP_LESS: return ordered(ScalarOp::less, "a comparison", a, b);
      case WF_MAP_LESS_EQUAL: return ordered(ScalarOp::less_equal, "a comparison", a, b);
      case WF_MAP_EQUAL: return equal(a, b);
      case WF_MAP_NOT_EQUAL: return is_zero(equal(a, b));
      case WF_MAP_AND: return multiply(truth(a), truth(b));
      case WF_MAP_OR: return apply(ScalarOp::max, {truth(a), truth(b)});
      default: reject(fmt::format("{} is not an operation on two arrays", op));
    }
    // clang-format on
  }

  NodeId where(NodeId condition, NodeId a, NodeId b) {
    if (complex(condition)) condition = truth(condition);
    if (complex(a) != complex(b)) return where(condition, to_complex(a), to_complex(b));
    return apply(ScalarOp::where, {condition, a, b});
  }

  NodeId of_reals(ScalarOp op, std::string_view name, const std::vector<NodeId>& args) {
    for (const NodeId x : args) {
      if (!complex(x)) continue;
      reject(fmt::format("{} needs real values, but got {}", name, describe(builder_[x])),
             "take abs(), real() or imag() first");
    }
    return apply(op, args);
  }

 private:
  bool complex(NodeId x) const { return is_complex(builder_[x].dtype); }
  NodeId to_complex(NodeId x) { return builder_.converted(x, floating_type(true, wide_)); }
  NodeId number(double value) { return builder_.converted(builder_.scalar(value), floating_type(false, wide_)); }

  NodeId apply(ScalarOp op, const std::vector<NodeId>& args) {
    Node node = builder_.inferred({op::Map{op}, args});
    if (op == ScalarOp::multiply && !complex(args[0]) && complex(args[1])) std::swap(node.args[0], node.args[1]);
    return builder_.add(std::move(node));
  }

  NodeId zeros_like(NodeId x) {
    const NodeId zero = number(0);
    Node node = builder_.derived(x, op::Broadcast{});
    node.args = {zero};
    return builder_.add(std::move(node));
  }

  NodeId real(NodeId x) { return complex(x) ? apply(ScalarOp::real, {x}) : x; }
  NodeId imag(NodeId x) { return complex(x) ? apply(ScalarOp::imag, {x}) : zeros_like(x); }
  NodeId join(NodeId re, NodeId im) { return apply(ScalarOp::complex, {re, im}); }
  NodeId multiply(NodeId a, NodeId b) { return apply(ScalarOp::multiply, {a, b}); }
  NodeId is_zero(NodeId x) { return equal(x, number(0)); }
  NodeId truth(NodeId x) { return complex(x) ? is_zero(is_zero(x)) : apply(ScalarOp::not_equal, {x, number(0)}); }

  NodeId alike(ScalarOp op, NodeId a, NodeId b) {
    return complex(a) == complex(b) ? apply(op, {a, b}) : apply(op, {to_complex(a), to_complex(b)});
  }

  NodeId ordered(ScalarOp op, std::string_view name, NodeId a, NodeId b) { return of_reals(op, name, {a, b}); }

  NodeId equal(NodeId a, NodeId b) {
    const NodeId real_parts = apply(ScalarOp::equal, {real(a), real(b)});
    return complex(a) || complex(b) ? multiply(real_parts, apply(ScalarOp::equal, {imag(a), imag(b)})) : real_parts;
  }

  NodeId divide(NodeId a, NodeId b) {
    if (!complex(b)) return apply(ScalarOp::divide, {a, b});
    // Scaling by the larger part keeps the square from overflowing.
    const NodeId scale = apply(ScalarOp::max, {apply(ScalarOp::abs, {real(b)}), apply(ScalarOp::abs, {imag(b)})});
    const NodeId unit = divide(b, scale);
    const NodeId inverse = divide(apply(ScalarOp::conj, {unit}), apply(ScalarOp::abs2, {unit}));
    return divide(multiply(a, inverse), scale);
  }

  NodeId whole_power(NodeId x, int exponent) {
    if (exponent < 0) return divide(number(1), whole_power(x, -exponent));
    if (exponent == 1) return x;
    const NodeId root = whole_power(x, exponent / 2);
    const NodeId square = multiply(root, root);
    return exponent % 2 == 0 ? square : multiply(square, x);
  }

  NodeId power(NodeId a, NodeId b) {
    if (const auto* literal = builder_[b].as<op::Scalar>(); literal != nullptr && !complex(b)) {
      const double exponent = literal->value.real();
      if (exponent == 0.5) return unary(WF_MAP_SQRT, a);
      if (exponent != 0 && std::abs(exponent) <= (complex(a) ? 64 : 4) && exponent == std::floor(exponent)) {
        return whole_power(a, static_cast<int>(exponent));
      }
    }
    if (!complex(a) && !complex(b)) return apply(ScalarOp::power, {a, b});
    const NodeId general = unary(WF_MAP_EXP, multiply(unary(WF_MAP_LOG, to_complex(a)), b));
    return where(is_zero(a), is_zero(b), general);
  }

  NodeId complex_sqrt(NodeId z) {
    const NodeId x = real(z);
    const NodeId y = imag(z);
    const NodeId half = number(0.5);
    const auto negative = [&](NodeId value) { return apply(ScalarOp::less, {value, number(0)}); };
    // Unlike abs, this has the right slope on the imaginary axis.
    const NodeId half_width = multiply(x, where(negative(x), number(-0.5), half));
    const NodeId sum = alike(ScalarOp::add, multiply(unary(WF_MAP_ABS, z), half), half_width);
    const NodeId large = apply(ScalarOp::sqrt, {sum});
    const NodeId small = where(is_zero(large), large, divide(multiply(y, half), large));
    const NodeId left = join(unary(WF_MAP_ABS, small), where(negative(y), unary(WF_MAP_NEGATE, large), large));
    return where(negative(x), left, join(large, small));
  }

  NodeId complex_sine(NodeId z, bool cosine) {
    const NodeId y = imag(z);
    const NodeId rising = multiply(apply(ScalarOp::exp, {y}), number(0.5));
    const NodeId falling = divide(number(0.25), rising);
    const NodeId cosh = alike(ScalarOp::add, rising, falling);
    const NodeId sinh = alike(ScalarOp::subtract, rising, falling);
    const NodeId sin = apply(ScalarOp::sin, {real(z)});
    const NodeId cos = apply(ScalarOp::cos, {real(z)});
    if (cosine) return join(multiply(cos, cosh), unary(WF_MAP_NEGATE, multiply(sin, sinh)));
    return join(multiply(sin, cosh), multiply(cos, sinh));
  }

  // Whether it is a literal such as 2j, scaled by real values. Its real part is then 0, unless the other is not finite.
  bool is_imaginary(NodeId z) const {
    const Node& node = builder_[z];
    if (const auto* literal = node.as<op::Scalar>()) return literal->value.real() == 0;
    const auto* map = node.as<op::Map>();
    if (map == nullptr) return false;
    const bool scales = (map->op == ScalarOp::multiply || map->op == ScalarOp::divide) && !complex(node.args[1]);
    return (scales || map->op == ScalarOp::negate || map->op == ScalarOp::cast) && is_imaginary(node.args[0]);
  }

  NodeId complex_exp(NodeId z) {
    const NodeId angle = imag(z);
    const NodeId turn = join(apply(ScalarOp::cos, {angle}), apply(ScalarOp::sin, {angle}));
    return is_imaginary(z) ? turn : multiply(turn, apply(ScalarOp::exp, {real(z)}));
  }

  NodeId complex_unary(int op, NodeId z) {
    // clang-format off
    switch (op) {
      case WF_MAP_ABS: return apply(ScalarOp::hypot, {real(z), imag(z)});
      case WF_MAP_ABS2: return apply(ScalarOp::abs2, {z});
      case WF_MAP_CONJ: return apply(ScalarOp::conj, {z});
      case WF_MAP_SQRT: return complex_sqrt(z);
      case WF_MAP_EXP: return complex_exp(z);
      case WF_MAP_LOG: return join(unary(op, unary(WF_MAP_ABS, z)), unary(WF_MAP_ANGLE, z));
      case WF_MAP_LOG10: return multiply(unary(WF_MAP_LOG, z), number(std::numbers::log10e));
      case WF_MAP_SIN: return complex_sine(z, false);
      case WF_MAP_COS: return complex_sine(z, true);
      case WF_MAP_FLOOR:
      case WF_MAP_ROUND: return join(unary(op, real(z)), unary(op, imag(z)));
      default: return real_unary(op, z);
    }
    // clang-format on
  }

  NodeId real_unary(int op, NodeId x) {
    // clang-format off
    switch (op) {
      case WF_MAP_NEGATE: return apply(ScalarOp::negate, {x});
      case WF_MAP_ABS: return apply(ScalarOp::abs, {x});
      case WF_MAP_ABS2: return multiply(x, x);
      case WF_MAP_ANGLE: return apply(ScalarOp::atan2, {imag(x), real(x)});
      case WF_MAP_CONJ: return x;
      case WF_MAP_REAL: return real(x);
      case WF_MAP_IMAG: return imag(x);
      case WF_MAP_SQRT: return apply(ScalarOp::sqrt, {x});
      case WF_MAP_EXP: return apply(ScalarOp::exp, {x});
      case WF_MAP_LOG: return apply(ScalarOp::log, {x});
      case WF_MAP_LOG10: return apply(ScalarOp::log10, {x});
      case WF_MAP_SIN: return apply(ScalarOp::sin, {x});
      case WF_MAP_COS: return apply(ScalarOp::cos, {x});
      case WF_MAP_FLOOR: return apply(ScalarOp::floor, {x});
      case WF_MAP_ROUND: return apply(ScalarOp::round, {x});
      case WF_MAP_NOT: return is_zero(x);
      default: reject(fmt::format("{} is not an operation on one array", op));
    }
    // clang-format on
  }

  Builder& builder_;
  bool wide_;
};

bool Builder::meet_in_double(const std::vector<NodeId>& args) const {
  const auto weak = [&](NodeId x) { return graph_[x].weak; };
  const auto wide = [&](NodeId x) { return !weak(x) && is_double(graph_[x].dtype); };
  return widen_ || std::all_of(args.begin(), args.end(), weak) || std::any_of(args.begin(), args.end(), wide);
}

NodeId Builder::converted(NodeId x, DType dtype) {
  return graph_[x].dtype == dtype ? x : apply(op::Map{ScalarOp::cast}, {x}, dtype);
}

NodeId Builder::cast(NodeId x, DType dtype) {
  if (is_complex(graph_[x].dtype) && !is_complex(dtype)) {
    reject(fmt::format("converting {} to {} would drop the imaginary part", describe(graph_[x]), name_of(dtype)),
           "take real(), imag() or abs() first");
  }
  if (widen_ && !is_integer(dtype)) dtype = floating_type(is_complex(dtype), true);
  const NodeId result = converted(x, dtype);
  if (!graph_[result].weak) return result;
  Node node = graph_[result].as<op::Scalar>() != nullptr ? graph_[result] : derived(result, op::Reshape{});
  node.weak = false;
  return add(std::move(node));
}

NodeId Builder::floating(NodeId x) { return is_integer(graph_[x].dtype) ? cast(x, real_type(graph_[x].dtype)) : x; }

NodeId Builder::map(int op, const std::vector<NodeId>& args) {
  if (const auto composed = composed_function(*this, op, args)) return *composed;
  const int number = op - named_function_base;
  const auto named = number >= 0 && number <= UINT8_MAX ? function_numbered(number) : std::nullopt;
  const std::size_t arity = named ? named->arity : op >= WF_MAP_WHERE ? 3 : op >= WF_MAP_ADD ? 2 : 1;
  if (args.size() != arity || (named ? named->named == ScalarFunction::Named::no : op > WF_MAP_WHERE)) {
    reject(fmt::format("{} is not an operation on {} arrays", op, args.size()));
  }
  const bool wide = meet_in_double(args);
  std::vector<NodeId> met = args;

  // Multiplying is cheaper than dividing. For real data only an exact reciprocal will do, as floor(x / 49) shows.
  if (op == WF_MAP_DIVIDE && graph_[args[1]].weak && !graph_[args[0]].weak) {
    const auto* literal = graph_[args[1]].as<op::Scalar>();
    int exponent = 0;
    const bool exact =
        literal != nullptr && literal->value.imag() == 0 && std::frexp(literal->value.real(), &exponent) == 0.5;
    if (exact || is_complex(graph_[args[0]].dtype)) {
      op = WF_MAP_MULTIPLY;
      met[1] = map(WF_MAP_DIVIDE, {scalar(1.0), args[1]});
    }
  }
  for (NodeId& x : met) x = converted(x, floating_type(is_complex(graph_[x].dtype), wide));

  Elementwise elementwise(*this, wide);
  if (named) return elementwise.of_reals(static_cast<ScalarOp>(number), named->name, met);
  if (arity == 1) return elementwise.unary(op, met[0]);
  if (arity == 2) return elementwise.binary(op, met[0], met[1]);
  return elementwise.where(met[0], met[1], met[2]);
}

}  // namespace wavefuse::core
