#include "graph/fold.hpp"

#include <cmath>

#include "graph/random.hpp"

namespace wavefuse::core {
namespace {

using Complex = std::complex<double>;

double fold_real(ScalarOp op, double a, double b) {
  // clang-format off
  switch (op) {
    case ScalarOp::abs: return std::abs(a);
    case ScalarOp::sqrt: return std::sqrt(a);
    case ScalarOp::exp: return std::exp(a);
    case ScalarOp::log: return std::log(a);
    case ScalarOp::log10: return std::log10(a);
    case ScalarOp::sin: return std::sin(a);
    case ScalarOp::cos: return std::cos(a);
    case ScalarOp::floor: return std::floor(a);
    case ScalarOp::round: return std::nearbyint(a);
    case ScalarOp::power: return std::pow(a, b);
    case ScalarOp::atan2: return std::atan2(a, b);
    case ScalarOp::hypot: return std::hypot(a, b);
    case ScalarOp::min: return a < b || std::isnan(a) ? a : b;
    case ScalarOp::max: return a > b || std::isnan(a) ? a : b;
    case ScalarOp::less: return a < b ? 1 : 0;
    case ScalarOp::less_equal: return a <= b ? 1 : 0;
    case ScalarOp::equal: return a == b ? 1 : 0;
    case ScalarOp::not_equal: return a != b ? 1 : 0;
    case ScalarOp::random: return random_unit(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b));
    default: break;
  }
  // clang-format on
  return python_modulo(a, b);
}

Complex fold_exactly(ScalarOp op, const std::vector<Complex>& args) {
  const Complex a = args.front();
  const Complex b = args.back();
  // clang-format off
  switch (op) {
    case ScalarOp::cast: return a;
    case ScalarOp::negate: return -a;
    case ScalarOp::add: return a + b;
    case ScalarOp::subtract: return a - b;
    case ScalarOp::multiply: return b.imag() == 0 ? a * b.real() : a * b;
    case ScalarOp::divide: return a / b.real();
    case ScalarOp::where: return a.real() != 0 ? args[1] : args[2];
    case ScalarOp::conj: return std::conj(a);
    case ScalarOp::real: return a.real();
    case ScalarOp::imag: return a.imag();
    case ScalarOp::abs2: return a.real() * a.real() + a.imag() * a.imag();
    case ScalarOp::complex: return {a.real(), b.real()};
    default: return fold_real(op, a.real(), b.real());
  }
  // clang-format on
}

}  // namespace

std::optional<Complex> fold(ScalarOp op, const std::vector<Complex>& args, DType dtype) {
  if (is_integer(dtype)) return std::nullopt;
  const Complex exact = fold_exactly(op, args);
  const auto rounded = [&](double part) { return is_double(dtype) ? part : static_cast<float>(part); };
  return Complex(rounded(exact.real()), is_complex(dtype) ? rounded(exact.imag()) : 0);
}

}  // namespace wavefuse::core
