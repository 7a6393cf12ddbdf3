// Analogue low-pass filters with their edge at 1, as SciPy's buttap, cheb1ap, cheb2ap, ellipap and besselap.
#pragma once

#include <cmath>
#include <complex>
#include <vector>

#include "plugin.hpp"
#include "stages/filter/roots.hpp"

namespace wavefuse::plugins {

struct Prototype {
  // A real pole, or a pole and its conjugate with zeros at plus and minus `zero` on the frequency axis.
  struct Factor {
    std::complex<double> pole;
    double zero = HUGE_VAL;
  };
  std::vector<Factor> factors;  // the best damped first
  double gain = 1;              // at frequency 0
};

inline Prototype butterworth(int order) {
  Prototype filter;
  if (order % 2 == 1) filter.factors.push_back({-1.0});
  for (int k = order / 2 - 1; k >= 0; --k)
    filter.factors.push_back({std::polar(1.0, pi * (2 * k + 1 + order) / (2 * order))});
  return filter;
}

// The epsilon of a loss of 10 log10(1 + epsilon^2).
inline double ripple_of(double decibels) { return std::sqrt(std::expm1(decibels * std::numbers::ln10 / 10)); }

// Butterworth's poles, moved from the circle to an ellipse.
inline Prototype on_ellipse(int order, double ripple) {
  const double spread = std::asinh(1 / ripple) / order;
  Prototype filter = butterworth(order);
  for (auto& [pole, zero] : filter.factors) pole = {pole.real() * std::sinh(spread), pole.imag() * std::cosh(spread)};
  return filter;
}

inline Prototype chebyshev1(int order, double rp) {
  Prototype filter = on_ellipse(order, ripple_of(rp));
  if (order % 2 == 0) filter.gain = std::pow(10, -rp / 20);
  return filter;
}

inline Prototype chebyshev2(int order, double rs) {
  Prototype filter = on_ellipse(order, 1 / ripple_of(rs));
  const Prototype circle = butterworth(order);
  for (std::size_t i = 0; i < filter.factors.size(); ++i)
    filter.factors[i] = {1.0 / filter.factors[i].pole, 1 / circle.factors[i].pole.imag()};
  return filter;
}

// Jacobi's functions of one modulus, by Landen's transformations. Arguments count quarter periods.
class Jacobi {
 public:
  Jacobi(long double modulus, long double complement) : moduli_{modulus} {
    while (moduli_.back() > 1e-20L && moduli_.size() < 64) {
      moduli_.push_back(std::pow(moduli_.back() / (1 + complement), 2));
      complement = 2 * std::sqrt(complement) / (1 + complement);
    }
  }

  Root cd(Root u) const {
    Root w = std::cos(u * quarter_turn);
    for (std::size_t n = moduli_.size(); --n > 0;) w = (1 + moduli_[n]) * w / (1.0L + moduli_[n] * w * w);
    return w;
  }

  // The v for which sn(i v) = i y.
  long double inverse_imaginary_sn(long double y) const {
    for (std::size_t n = 1; n < moduli_.size(); ++n)
      y *= 2 / (1 + moduli_[n]) / (1 + std::hypot(1.0L, y * moduli_[n - 1]));
    return std::asinh(y) / quarter_turn;
  }

 private:
  static constexpr long double quarter_turn = std::numbers::pi_v<long double> / 2;
  std::vector<long double> moduli_;
};

inline Prototype elliptic(int order, double rp, double rs) {
  const auto complement_of = [](long double k) { return std::sqrt((1 - k) * (1 + k)); };
  const long double discrimination = ripple_of(rp) / ripple_of(rs);
  const Jacobi levels(discrimination, complement_of(discrimination));
  const Jacobi dual(complement_of(discrimination), discrimination);
  // The degree equation gives the modulus, which is the pass band's edge over the stop band's.
  long double complement = std::pow(complement_of(discrimination), order);
  for (int i = 1; i < order; i += 2) complement *= std::pow(dual.cd(1 - static_cast<long double>(i) / order).real(), 4);
  const long double modulus = complement_of(complement);
  const Jacobi frequencies(modulus, complement);

  const long double damping = levels.inverse_imaginary_sn(1 / ripple_of(rp)) / order;
  Prototype filter{.factors = {}, .gain = order % 2 == 0 ? std::pow(10, -rp / 20) : 1};
  for (int i = order - 1 + order % 2; i > 0; i -= 2) {
    const long double u = static_cast<long double>(i) / order;
    const std::complex<double> pole(Root(0, 1) * frequencies.cd({u, -damping}));
    if (i == order) filter.factors.push_back({pole.real()});
    if (i != order) filter.factors.push_back({pole, static_cast<double>(1 / (modulus * frequencies.cd(u).real()))});
  }
  return filter;
}

inline constexpr int highest_bessel_order = 24;  // beyond it, rounding hides the polynomial's roots

// Scaled to fall off as Butterworth's does, which is SciPy's norm="phase".
inline Prototype bessel(int order) {
  Polynomial p{1};
  for (int k = order; k > 0; --k) p.push_back(p.back() * (2 * order - k + 1) * k / (2 * (order - k + 1)));
  Prototype filter;
  for (const Root root : roots_of(p))
    filter.factors.push_back({std::complex<double>(root / std::pow(p.back(), 1.0L / order))});
  std::ranges::sort(filter.factors, {}, [](const Prototype::Factor& factor) { return factor.pole.imag(); });
  return filter;
}

}  // namespace wavefuse::plugins
