// The numbers that a recurrence's step is given when it runs on the CPU. They have the arithmetic of Array, so that one
// step serves for both.
#pragma once

#include <cmath>
#include <complex>

#include "wavefuse/sdk/param.hpp"

namespace wavefuse::sdk {

struct Real {
  // NOLINTBEGIN(google-explicit-constructor)
  Real(double value = 0) : value(value) {}
  template <class T>
  Real(const detail::Number<T>& number) : value(static_cast<double>(static_cast<T>(number))) {}
  // NOLINTEND(google-explicit-constructor)

  // clang-format off
#define WAVEFUSE_OF_ONE(name, result) friend Real name(Real x) { const double a = x.value; return static_cast<double>(result); }
#define WAVEFUSE_OF_TWO(name, result) friend Real name(Real x, Real y) { const double a = x.value, b = y.value; return static_cast<double>(result); }
#define WAVEFUSE_STANDARD(name) WAVEFUSE_OF_ONE(name, std::name(a))
  WAVEFUSE_OF_ONE(operator-, -a) WAVEFUSE_OF_ONE(operator!, a == 0)
  WAVEFUSE_OF_TWO(operator+, a + b) WAVEFUSE_OF_TWO(operator-, a - b)
  WAVEFUSE_OF_TWO(operator*, a * b) WAVEFUSE_OF_TWO(operator/, a / b)
  WAVEFUSE_OF_TWO(operator%, remainder_of(a, b))
  WAVEFUSE_OF_TWO(operator<, a < b) WAVEFUSE_OF_TWO(operator<=, a <= b)
  WAVEFUSE_OF_TWO(operator>, a > b) WAVEFUSE_OF_TWO(operator>=, a >= b)
  WAVEFUSE_OF_TWO(operator==, a == b) WAVEFUSE_OF_TWO(operator!=, a != b)
  WAVEFUSE_OF_TWO(operator&&, a != 0 && b != 0) WAVEFUSE_OF_TWO(operator||, a != 0 || b != 0)
  WAVEFUSE_OF_TWO(min, a < b || std::isnan(a) ? a : b) WAVEFUSE_OF_TWO(max, a > b || std::isnan(a) ? a : b)
  WAVEFUSE_OF_TWO(pow, std::pow(a, b)) WAVEFUSE_OF_TWO(atan2, std::atan2(a, b))
  WAVEFUSE_OF_TWO(hypot, std::isnormal(a * a + b * b) ? std::sqrt(a * a + b * b) : std::hypot(a, b))
  WAVEFUSE_OF_ONE(abs2, a * a) WAVEFUSE_OF_ONE(angle, std::atan2(0.0, a)) WAVEFUSE_OF_ONE(round, std::nearbyint(a))
  WAVEFUSE_OF_ONE(conj, a) WAVEFUSE_OF_ONE(real, a) WAVEFUSE_OF_ONE(sign, a == 0 || std::isnan(a) ? a : std::copysign(1.0, a))
  WAVEFUSE_STANDARD(abs) WAVEFUSE_STANDARD(sqrt) WAVEFUSE_STANDARD(floor) WAVEFUSE_STANDARD(erf)
  WAVEFUSE_STANDARD(exp) WAVEFUSE_STANDARD(expm1)
  WAVEFUSE_STANDARD(log) WAVEFUSE_STANDARD(log2) WAVEFUSE_STANDARD(log10) WAVEFUSE_STANDARD(log1p)
  WAVEFUSE_STANDARD(sin) WAVEFUSE_STANDARD(cos) WAVEFUSE_STANDARD(tan)
  WAVEFUSE_STANDARD(asin) WAVEFUSE_STANDARD(acos) WAVEFUSE_STANDARD(atan)
  WAVEFUSE_STANDARD(sinh) WAVEFUSE_STANDARD(cosh) WAVEFUSE_STANDARD(tanh)
  WAVEFUSE_STANDARD(isnan) WAVEFUSE_STANDARD(isfinite)
#undef WAVEFUSE_STANDARD
#undef WAVEFUSE_OF_TWO
#undef WAVEFUSE_OF_ONE
  friend Real imag(Real /*x*/) { return 0; }
  // clang-format on
  friend Real clip(Real x, Real low, Real high) { return min(max(x, low), high); }
  friend Real where(Real test, Real yes, Real no) { return test.value != 0 ? yes : no; }

  double value;

 private:
  static double remainder_of(double a, double b) {
    const double rest = std::fmod(a, b);
    return rest == 0 ? std::copysign(0.0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
  }
};

struct Complex {
  // NOLINTBEGIN(google-explicit-constructor)
  Complex(Real re = {}, Real im = {}) : re(re), im(im) {}
  template <class T>
  Complex(std::complex<T> z) : re(z.real()), im(z.imag()) {}
  // NOLINTEND(google-explicit-constructor)

  friend Complex operator-(Complex z) { return {-z.re, -z.im}; }
  friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex operator+(Complex a, Real b) { return {a.re + b, a.im}; }
  friend Complex operator+(Real a, Complex b) { return b + a; }
  friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend Complex operator-(Complex a, Real b) { return {a.re - b, a.im}; }
  friend Complex operator-(Real a, Complex b) { return {a - b.re, -b.im}; }
  friend Complex operator*(Complex a, Complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
  friend Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }
  friend Complex operator*(Real a, Complex b) { return b * a; }
  friend Complex operator/(Complex a, Complex b) { return a.standard() / b.standard(); }
  friend Complex operator/(Complex a, Real b) { return {a.re / b, a.im / b}; }
  friend Complex operator/(Real a, Complex b) { return Complex(a) / b; }

  friend Real real(Complex z) { return z.re; }
  friend Real imag(Complex z) { return z.im; }
  friend Real abs(Complex z) { return hypot(z.re, z.im); }
  friend Real abs2(Complex z) { return z.re * z.re + z.im * z.im; }
  friend Real angle(Complex z) { return atan2(z.im, z.re); }
  friend Complex conj(Complex z) { return {z.re, -z.im}; }
  friend Complex exp(Complex z) { return std::exp(z.standard()); }
  friend Complex log(Complex z) { return std::log(z.standard()); }
  friend Complex sqrt(Complex z) { return std::sqrt(z.standard()); }
  friend Complex where(Real test, Complex yes, Complex no) { return test.value != 0 ? yes : no; }

  Real re;
  Real im;

 private:
  std::complex<double> standard() const { return {re.value, im.value}; }
};

// Templates, so that plain numbers still mean an Array.
template <class A, class B>
requires std::same_as<A, Real> || std::same_as<B, Real> Complex complex(A re, B im) { return {re, im}; }
template <std::same_as<Real> T>
Complex operator*(T x, std::complex<double> z) {
  return x * Complex(z);
}
template <std::same_as<Real> T>
Complex operator*(std::complex<double> z, T x) {
  return x * z;
}

}  // namespace wavefuse::sdk
