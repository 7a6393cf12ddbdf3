#include "ir/named_functions.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>
#include <numbers>

#include "ir/ops/map.hpp"

namespace wavefuse::core {
namespace {

// `size` with the sign of x, which for a zero chooses the side of a branch cut.
Expression signed_as(Expression x, Expression size) { return (x + x.number(1) / x < 0).where(-size, size); }

// Unlike abs, it has a slope at 0, as the smooth function that is made of it needs.
Expression folded(Expression x) { return signed_as(x, x); }

// This and the inverse sine follow Kahan's "Branch cuts for complex elementary functions".
Expression complex_tanh(Expression x, Expression y) {
  // Further out the result is 1 to rounding, and the squares would overflow.
  const double limit = is_double(x.builder[x.id].dtype) ? 150 : 20;
  const Expression s = x.map(WF_MAP_MAX, -limit).map(WF_MAP_MIN, limit)(ScalarOp::sinh);
  const Expression t = y(ScalarOp::tan);
  const Expression secant2 = t * t + 1;
  const Expression divisor = secant2 * s * s + 1;
  return (secant2 * s * s.map(WF_MAP_HYPOT, 1) / divisor).plus_i(t / divisor);
}

Expression complex_arc(Expression x, Expression y, bool cosine) {
  const Expression below = (-x + 1).plus_i(folded(y)).map(WF_MAP_SQRT);
  const Expression above = (x + 1).plus_i(folded(y)).map(WF_MAP_SQRT);
  const Expression v = (below * above).im();
  const Expression height = signed_as(y, (v + v * (v / (v.map(WF_MAP_HYPOT, 1) + 1)))(ScalarOp::log1p));
  if (cosine) return (below.re().map(WF_MAP_ATAN2, above.re()) * 2).plus_i(-height);
  return x.map(WF_MAP_ATAN2, (below.conj() * above).re()).plus_i(height);
}

Expression complex_atan(Expression x, Expression y) {
  const Expression gap = -folded(y) + 1;
  const Expression angle = (x * 2).map(WF_MAP_ATAN2, gap * (folded(y) + 1) - x * x);
  return (angle / 2).plus_i(signed_as(y, (folded(y) * 4 / (x * x + gap * gap))(ScalarOp::log1p) / 4));
}

Expression complex_log1p(Expression z) {
  const Expression far = (z + 1).map(WF_MAP_LOG);
  const Expression near = (z.re() * 2 + z.map(WF_MAP_ABS2))(ScalarOp::log1p) / 2;
  return (z.abs() < 0.5).where(near, far.re()).plus_i(far.im());
}

Expression complex_expm1(Expression x, Expression y) {
  const Expression half_sine = (y / 2).map(WF_MAP_SIN);
  return (x(ScalarOp::expm1) * y.map(WF_MAP_COS) - half_sine * half_sine * 2)
      .plus_i(x.map(WF_MAP_EXP) * y.map(WF_MAP_SIN));
}

std::optional<Expression> of_complex(ScalarOp op, Expression z) {
  using enum ScalarOp;
  const Expression x = z.re();
  const Expression y = z.im();
  if (op == sinh) return (x(sinh) * y.map(WF_MAP_COS)).plus_i(x(cosh) * y.map(WF_MAP_SIN));
  if (op == cosh) return (x(cosh) * y.map(WF_MAP_COS)).plus_i(x(sinh) * y.map(WF_MAP_SIN));
  if (op == tanh) return complex_tanh(x, y);
  if (op == tan) {
    const Expression mirrored = complex_tanh(y, x);
    return mirrored.im().plus_i(mirrored.re());
  }
  if (op == asin || op == acos) return complex_arc(x, y, op == acos);
  if (op == atan) return complex_atan(x, y);
  if (op == log2) return z.map(WF_MAP_LOG) * std::numbers::log2e;
  if (op == log1p) return complex_log1p(z);
  if (op == expm1) return complex_expm1(x, y);
  return std::nullopt;
}

using Operands = std::vector<Expression>;

Expression sign_of(const Operands& args) {
  const Expression x = args[0];
  if (x.complex()) return x.where(x / x.abs(), x);
  return (x < 0).where(-1, (-x < 0).where(1, x.abs()));
}

Expression sinc_of(const Operands& args) {
  const Expression angle = args[0] * std::numbers::pi;
  // The hyperbolic sine of a complex value keeps its digits near 0, and the plain one does not.
  const Expression turned = angle.complex() ? (-angle.im()).plus_i(angle.re()) : angle;
  return args[0].where((angle.complex() ? turned(ScalarOp::sinh) : angle.map(WF_MAP_SIN)) / turned, 1);
}

Expression clipped(const Operands& args) {
  for (const Expression& x : args) {
    if (!x.complex()) continue;
    reject(fmt::format("clip needs real values, but got {}", describe(x.builder[x.id])),
           "take abs(), real() or imag() first");
  }
  return args[0].map(WF_MAP_MAX, args[1]).map(WF_MAP_MIN, args[2]);
}

Expression nan_test(const Operands& args) { return args[0].map(WF_MAP_NOT_EQUAL, args[0]); }

Expression finite_test(const Operands& args) {
  const auto test = [](Expression part) { return part.abs() < std::numeric_limits<double>::infinity(); };
  return args[0].complex() ? test(args[0].re()) * test(args[0].im()) : test(args[0]);
}

template <ScalarOp To, ScalarOp From>
Expression rounded(const Operands& args) {
  const Expression x = args[0];
  if (x.complex()) {
    reject(fmt::format("16-bit floats are real, but this is {}", describe(x.builder[x.id])),
           "take abs(), real() or imag() first");
  }
  const NodeId bits = x.builder.apply(op::Map{To}, {x.builder.cast(x.id, DType::float32)});
  return {x.builder, x.builder.apply(op::Map{From}, {bits})};
}

struct Composition {
  std::string_view name;
  std::size_t arity;
  Expression (*write)(const Operands&);
};

constexpr auto compositions = std::to_array<Composition>({
    {"sign", 1, sign_of},
    {"sinc", 1, sinc_of},
    {"clip", 3, clipped},
    {"isnan", 1, nan_test},
    {"isfinite", 1, finite_test},
    {"float16", 1, rounded<ScalarOp::to_float16, ScalarOp::from_float16>},
    {"bfloat16", 1, rounded<ScalarOp::to_bfloat16, ScalarOp::from_bfloat16>},
});
constexpr int composition_base = 2 * named_function_base;

}  // namespace

std::vector<NamedFunction> named_functions() {
  std::vector<NamedFunction> all;
  for (int number = 0; const auto row = function_numbered(number); number++) {
    if (row->named == ScalarFunction::Named::yes)
      all.push_back({row->name, named_function_base + number, static_cast<std::size_t>(row->arity)});
  }
  int op = composition_base;
  for (const Composition& composition : compositions) all.push_back({composition.name, op++, composition.arity});
  return all;
}

std::optional<NodeId> composed_function(Builder& builder, int op, const std::vector<NodeId>& args) {
  if (op < named_function_base) return std::nullopt;
  Operands operands;
  for (const NodeId id : args) operands.push_back({builder, id});
  if (const int place = op - composition_base; place >= 0 && place < std::ssize(compositions)) {
    if (compositions[place].arity == args.size()) return compositions[place].write(operands).id;
  } else if (const int number = op - named_function_base;
             number <= UINT8_MAX && args.size() == 1 && operands[0].complex()) {
    if (const auto result = of_complex(static_cast<ScalarOp>(number), operands[0])) return result->id;
  }
  return std::nullopt;
}

}  // namespace wavefuse::core
