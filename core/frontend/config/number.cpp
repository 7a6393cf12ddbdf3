#include "config/number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "graph/error.hpp"
#include "graph/fold.hpp"
#include "wavefuse/abi/stage.h"

namespace wavefuse::core {
namespace {

using Complex = std::complex<double>;

Number truth(bool value) { return Number::integer(value ? 1 : 0); }

std::optional<std::int64_t> exact_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0 || exponent > 63) return std::nullopt;
  std::int64_t result = 1;
  for (; exponent > 0; --exponent) {
    if (__builtin_mul_overflow(result, base, &result)) return std::nullopt;
  }
  return result;
}

// Nothing if the result is not an integer that fits.
std::optional<std::int64_t> on_integers(int op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  const auto unless = [&](bool overflow) { return overflow ? std::nullopt : std::optional(result); };
  switch (op) {
    case WF_MAP_NEGATE:
      return unless(__builtin_sub_overflow(0, a, &result));
    case WF_MAP_ADD:
      return unless(__builtin_add_overflow(a, b, &result));
    case WF_MAP_SUBTRACT:
      return unless(__builtin_sub_overflow(a, b, &result));
    case WF_MAP_MULTIPLY:
      return unless(__builtin_mul_overflow(a, b, &result));
    case WF_MAP_POWER:
      return exact_power(a, b);
    case WF_MAP_MIN:
      return std::min(a, b);
    case WF_MAP_MAX:
      return std::max(a, b);
    default:
      return std::nullopt;
  }
}

// Nothing for an operation that only real numbers have.
template <class T>
std::optional<T> on_either(int op, T a, T b) {
  // clang-format off
  switch (op) {
    case WF_MAP_ADD: return a + b;
    case WF_MAP_SUBTRACT: return a - b;
    case WF_MAP_MULTIPLY: return a * b;
    case WF_MAP_DIVIDE: return a / b;
    case WF_MAP_POWER: return b == 0.0 ? 1.0 : std::pow(a, b);
    case WF_MAP_SQRT: return std::sqrt(a);
    case WF_MAP_EXP: return std::exp(a);
    case WF_MAP_LOG: return std::log(a);
    case WF_MAP_LOG10: return std::log10(a);
    case WF_MAP_SIN: return std::sin(a);
    case WF_MAP_COS: return std::cos(a);
    default: return std::nullopt;
  }
  // clang-format on
}

double on_reals(int op, double a, double b) {
  // clang-format off
  switch (op) {
    case WF_MAP_NEGATE: return -a;
    case WF_MAP_CONJ: return a;
    case WF_MAP_FLOOR: return std::floor(a);
    case WF_MAP_ROUND: return std::nearbyint(a);
    case WF_MAP_MODULO: return python_modulo(a, b);
    case WF_MAP_ATAN2: return std::atan2(a, b);
    case WF_MAP_HYPOT: return std::hypot(a, b);
    case WF_MAP_MIN: return std::isnan(b) ? b : std::min(a, b);
    case WF_MAP_MAX: return std::isnan(b) ? b : std::max(a, b);
    case WF_MAP_LESS: return a < b ? 1 : 0;
    case WF_MAP_LESS_EQUAL: return a <= b ? 1 : 0;
    default: return on_either(op, a, b).value_or(NAN);
  }
  // clang-format on
}

Complex on_complex(int op, Complex a, Complex b) {
  if (op == WF_MAP_NEGATE) return Complex() - a;  // keeps a zero part positive, as in -1j
  if (op == WF_MAP_CONJ) return std::conj(a);
  if (const std::optional<Complex> result = on_either(op, a, b)) return *result;
  reject("this operation needs real numbers", "take real() or abs() first");
}

}  // namespace

std::optional<std::int64_t> Number::whole() const {
  if (exact) return exact;
  const double real = value.real();
  if (complex || !(std::abs(real) < 0x1p63) || real != std::floor(real)) return std::nullopt;
  return static_cast<std::int64_t>(real);
}

Number calculate(int op, const std::vector<Number>& arguments) {
  const Number& a = arguments.front();
  const Number& b = arguments.back();
  if (a.exact && b.exact) {
    if (const auto result = on_integers(op, *a.exact, *b.exact)) return Number::integer(*result);
  }
  const bool complex = std::any_of(arguments.begin(), arguments.end(), [](const Number& x) { return x.complex; });
  switch (op) {
    case WF_MAP_ABS:
      return Number::real(std::abs(a.value));
    case WF_MAP_ABS2:
      return Number::real(std::norm(a.value));
    case WF_MAP_ANGLE:
      return Number::real(std::arg(a.value));
    case WF_MAP_REAL:
      return Number::real(a.value.real());
    case WF_MAP_IMAG:
      return Number::real(a.value.imag());
    case WF_MAP_NOT:
      return truth(a.value == 0.0);
    case WF_MAP_EQUAL:
      return truth(a.value == b.value);
    case WF_MAP_NOT_EQUAL:
      return truth(a.value != b.value);
    case WF_MAP_AND:
      return truth(a.value != 0.0 && b.value != 0.0);
    case WF_MAP_OR:
      return truth(a.value != 0.0 || b.value != 0.0);
    case WF_MAP_WHERE: {
      Number chosen = a.value != 0.0 ? arguments[1] : b;
      return complex ? Number{chosen.value, true} : chosen;
    }
    default:
      break;
  }
  if (complex) return {on_complex(op, a.value, b.value), true};
  if (op == WF_MAP_COMPLEX) return {{a.value.real(), b.value.real()}, true};
  return Number::real(on_reals(op, a.value.real(), b.value.real()));
}

std::string to_string(const Number& number) {
  if (number.exact) return fmt::format("{}", *number.exact);
  if (number.complex) return fmt::format("{}{:+}j", number.value.real(), number.value.imag());
  return fmt::format("{}", number.value.real());
}

}  // namespace wavefuse::core
