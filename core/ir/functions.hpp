// The elementwise functions that targets compute. The builder writes every other one in terms of these.
// A new one takes a name, a row and a gradient here, and a line in each target. Whichever is missing does not compile.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string_view>
#include <vector>

#include "encoding/halves.hpp"
#include "ir/dtype.hpp"
#include "ir/expression.hpp"
#include "ir/random.hpp"
#include "ir/ranked.hpp"

namespace wavefuse::core {

// Arguments are floating and share the result's precision, except for `cast`.
enum class ScalarOp : std::uint8_t {
  cast,  // any dtype to any other, except complex to real. To integers: half to even, saturating, NaN gives 0

  negate,  // real or complex
  add,     // both real or both complex
  subtract,
  multiply,  // the same, or complex times real in that order
  divide,    // real or complex, by real
  where,     // a real condition, then two values of the result's dtype

  conj,  // of complex
  real,
  imag,
  abs2,
  complex,  // of two reals

  abs,  // the rest take reals
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  erf,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  log2,
  log1p,
  expm1,
  floor,
  round,  // half to even
  power,
  modulo,  // Python's
  atan2,
  hypot,
  min,  // these two pass NaN on
  max,
  less,  // comparisons give 0 or 1
  less_equal,
  equal,
  not_equal,

  to_float16,  // these four turn a value into the whole number that is its 16 bits, and back
  from_float16,
  to_bfloat16,
  from_bfloat16,

  ranked,  // these three are in ir/ranked.hpp
  ranked_place,
  ranked_value,
  random  // of a float64 counter and seed: see random_unit
};

template <class T>
T python_modulo(T a, T b) {
  const T rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(T{0}, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// In rough machine instructions for each element.
inline constexpr int cheap = 1;
inline constexpr int moderate = 8;
inline constexpr int costly = 24;

struct ScalarFunction {
  using Value = std::complex<double>;
  // The first, second and third arguments, and the real parts of the first two.
  struct Arguments {
    Value x, y, z;
    double a, b;
  };
  enum class Gives : std::uint8_t { alike, real, complex };  // alike: complex if any argument is
  // Formulas call it by its name. If not, they reach it through one of the ABI's WF_MAP_ operations, or not at all.
  enum class Named : std::uint8_t { no, yes };

  std::string_view name;
  int arity;
  Gives gives;
  int cost;
  Named named;
  Value (*exact)(const Arguments&);
};

// None for a number past the last function's.
constexpr std::optional<ScalarFunction> function_numbered(int number) {
  using enum ScalarFunction::Gives;
  using enum ScalarFunction::Named;
  using Value = ScalarFunction::Value;
  // clang-format off
#define WAVEFUSE_ROW(name, arity, gives, cost, named, value) \
  case ScalarOp::name: return ScalarFunction{#name, arity, gives, cost, named, [](const ScalarFunction::Arguments& given) -> Value { [[maybe_unused]] const auto& [x, y, z, a, b] = given; return value; }}
  switch (static_cast<ScalarOp>(number)) {
    WAVEFUSE_ROW(cast, 1, alike, cheap, no, x);
    WAVEFUSE_ROW(negate, 1, alike, cheap, no, -x);
    WAVEFUSE_ROW(add, 2, alike, cheap, no, x + y);
    WAVEFUSE_ROW(subtract, 2, alike, cheap, no, x - y);
    WAVEFUSE_ROW(multiply, 2, alike, cheap, no, y.imag() == 0 ? x * b : x * y);
    WAVEFUSE_ROW(divide, 2, alike, moderate, no, x / b);
    WAVEFUSE_ROW(where, 3, alike, cheap, no, a != 0 ? y : z);
    WAVEFUSE_ROW(conj, 1, alike, cheap, no, std::conj(x));
    WAVEFUSE_ROW(real, 1, real, cheap, no, a);
    WAVEFUSE_ROW(imag, 1, real, cheap, no, x.imag());
    WAVEFUSE_ROW(abs2, 1, real, cheap, no, a * a + x.imag() * x.imag());
    WAVEFUSE_ROW(complex, 2, complex, cheap, no, Value(a, b));
    WAVEFUSE_ROW(abs, 1, real, cheap, no, std::abs(a));
    WAVEFUSE_ROW(sqrt, 1, real, moderate, no, std::sqrt(a));
    WAVEFUSE_ROW(exp, 1, real, costly, no, std::exp(a));
    WAVEFUSE_ROW(log, 1, real, costly, no, std::log(a));
    WAVEFUSE_ROW(log10, 1, real, costly, no, std::log10(a));
    WAVEFUSE_ROW(sin, 1, real, costly, no, std::sin(a));
    WAVEFUSE_ROW(cos, 1, real, costly, no, std::cos(a));
    WAVEFUSE_ROW(erf, 1, real, costly, yes, std::erf(a));
    WAVEFUSE_ROW(tan, 1, real, costly, yes, std::tan(a));
    WAVEFUSE_ROW(asin, 1, real, costly, yes, std::asin(a));
    WAVEFUSE_ROW(acos, 1, real, costly, yes, std::acos(a));
    WAVEFUSE_ROW(atan, 1, real, costly, yes, std::atan(a));
    WAVEFUSE_ROW(sinh, 1, real, costly, yes, std::sinh(a));
    WAVEFUSE_ROW(cosh, 1, real, costly, yes, std::cosh(a));
    WAVEFUSE_ROW(tanh, 1, real, costly, yes, std::tanh(a));
    WAVEFUSE_ROW(log2, 1, real, costly, yes, std::log2(a));
    WAVEFUSE_ROW(log1p, 1, real, costly, yes, std::log1p(a));
    WAVEFUSE_ROW(expm1, 1, real, costly, yes, std::expm1(a));
    WAVEFUSE_ROW(floor, 1, real, cheap, no, std::floor(a));
    WAVEFUSE_ROW(round, 1, real, cheap, no, std::nearbyint(a));
    WAVEFUSE_ROW(power, 2, real, costly, no, std::pow(a, b));
    WAVEFUSE_ROW(modulo, 2, real, costly, no, python_modulo(a, b));
    WAVEFUSE_ROW(atan2, 2, real, costly, no, std::atan2(a, b));
    WAVEFUSE_ROW(hypot, 2, real, costly, no, std::hypot(a, b));
    WAVEFUSE_ROW(min, 2, real, cheap, no, a < b || std::isnan(a) ? a : b);
    WAVEFUSE_ROW(max, 2, real, cheap, no, a > b || std::isnan(a) ? a : b);
    WAVEFUSE_ROW(less, 2, real, cheap, no, a < b ? 1 : 0);
    WAVEFUSE_ROW(less_equal, 2, real, cheap, no, a <= b ? 1 : 0);
    WAVEFUSE_ROW(equal, 2, real, cheap, no, a == b ? 1 : 0);
    WAVEFUSE_ROW(not_equal, 2, real, cheap, no, a != b ? 1 : 0);
    WAVEFUSE_ROW(to_float16, 1, real, cheap, no, encoding::to_float16(static_cast<float>(a)));
    WAVEFUSE_ROW(from_float16, 1, real, cheap, no, encoding::from_float16(static_cast<std::int32_t>(a)));
    WAVEFUSE_ROW(to_bfloat16, 1, real, cheap, no, encoding::to_bfloat16(static_cast<float>(a)));
    WAVEFUSE_ROW(from_bfloat16, 1, real, cheap, no, encoding::from_bfloat16(static_cast<std::int32_t>(a)));
    WAVEFUSE_ROW(ranked, 2, real, moderate, no, ranked(a, b));
    WAVEFUSE_ROW(ranked_place, 1, real, cheap, no, ranked_place(a));
    WAVEFUSE_ROW(ranked_value, 1, real, cheap, no, ranked_value(a));
    WAVEFUSE_ROW(random, 2, real, costly, no, random_unit(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)));
  }
#undef WAVEFUSE_ROW
  // clang-format on
  return std::nullopt;
}

inline ScalarFunction function_of(ScalarOp op) { return function_numbered(static_cast<int>(op)).value(); }

// The gradient of one argument of y, given y's own. None if y changes with that argument only in steps.
inline std::optional<Expression> argument_gradient(ScalarOp op, std::size_t position,
                                                   const std::vector<Expression>& args, Expression y, Expression g) {
  using enum ScalarOp;
  const bool first = position == 0;
  const Expression x = args[position];
  const Expression a = args.front();
  const Expression b = args.back();
  const Expression other = first ? b : a;
  // A value that `where` passed over has no gradient, even if its slope is infinite.
  const auto steep = [&](Expression gradient) { return g.where(gradient, 0); };
  const auto over = [&](Expression top, Expression size) { return size.where(top / size, 0); };
  // clang-format off
  switch (op) {
    case cast: return is_integer(y.builder[y.id].dtype) ? std::nullopt : std::optional(g);
    case negate: return -g;
    case add: case real: return g;
    case to_float16: case from_float16: case to_bfloat16: case from_bfloat16: return g;  // as through any cast
    case subtract: return first ? g : -g;
    case multiply: return g * other.conj();
    case divide: return steep(first ? g / b : -(g * y.conj()).re() / b);
    case where: return first ? std::nullopt : std::optional(position == 1 ? a.where(g, 0) : a.where(0, g));
    case conj: return g.conj();
    case imag: return g.number(0).plus_i(g);
    case abs2: return x * (g * 2);
    case complex: return first ? g.re() : g.im();
    case abs: return (x < 0).where(-g, x.where(g, 0));
    case sqrt: return steep(g / (y * 2));
    case exp: return steep(g * y);
    case log: return steep(g / x);
    case log10: return steep(g * std::numbers::log10e / x);
    case sin: return g * x.map(WF_MAP_COS);
    case cos: return -g * x.map(WF_MAP_SIN);
    case erf: return g * (-x * x).map(WF_MAP_EXP) * (2 * std::numbers::inv_sqrtpi);
    case tan: return g * (y * y + 1);
    case asin: return steep(g / ((-x + 1) * (x + 1)).map(WF_MAP_SQRT));
    case acos: return steep(-g / ((-x + 1) * (x + 1)).map(WF_MAP_SQRT));
    case atan: return g / (x * x + 1);
    case sinh: return steep(g * x(cosh));
    case cosh: return steep(g * x(sinh));
    case tanh: return g * (-y * y + 1);
    case log2: return steep(g * std::numbers::log2e / x);
    case log1p: return steep(g / (x + 1));
    case expm1: return steep(g * (y + 1));
    case power: return steep(first ? b.where(g * b * a.map(WF_MAP_POWER, b - 1), 0) : a.where(g * y * a.map(WF_MAP_LOG), 0));
    case modulo: return first ? g : -g * ((a - y) / b).map(WF_MAP_ROUND);
    case atan2: return over(g * over(first ? b : -a, a.map(WF_MAP_HYPOT, b)), a.map(WF_MAP_HYPOT, b));
    case hypot: return x * over(g, y);
    case min: return (x < other).where(g, x.equals(other).where(g * 0.5, 0));
    case max: return (other < x).where(g, x.equals(other).where(g * 0.5, 0));
    case floor: case round: case less: case less_equal: case equal: case not_equal:
    case ranked: case ranked_place: case ranked_value: case random: break;
  }
  // clang-format on
  return std::nullopt;
}

// A function of literals, rounded to `dtype`. Nothing if that is an integer type, which no literal has.
inline std::optional<std::complex<double>> fold(ScalarOp op, const std::vector<std::complex<double>>& args,
                                                DType dtype) {
  if (is_integer(dtype)) return std::nullopt;
  const std::complex<double> second = args[args.size() / 2];
  const std::complex<double> exact =
      function_of(op).exact({args[0], second, args.back(), args[0].real(), second.real()});
  const auto rounded = [&](double part) { return is_double(dtype) ? part : static_cast<float>(part); };
  return std::complex<double>(rounded(exact.real()), is_complex(dtype) ? rounded(exact.imag()) : 0);
}

}  // namespace wavefuse::core
