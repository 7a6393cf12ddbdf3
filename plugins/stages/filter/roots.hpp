// The roots of a real polynomial.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

namespace wavefuse::plugins {

using Polynomial = std::vector<long double>;  // the highest power first
using Root = std::complex<long double>;

struct PolynomialAt {
  Root value = 0;
  Root slope = 0;
  long double rounding = 0;  // about the error in `value`

  PolynomialAt(const Polynomial& p, Root z) {
    for (const long double coefficient : p) {
      slope = slope * z + value;
      value = value * z + coefficient;
      rounding = rounding * std::abs(z) + std::abs(value) * std::numeric_limits<long double>::epsilon();
    }
  }
};

// Newton's method, from inside the smallest root, with each step cut back until it leads downhill.
inline Root small_root(const Polynomial& p) {
  long double radius = HUGE_VALL;
  for (std::size_t k = 1; k < p.size(); ++k)
    radius = std::min(radius, std::pow(std::abs(p.back() / p[p.size() - 1 - k]), 1.0L / k));
  Root z = std::polar(radius * 0.9L, 1.0L);
  for (int round = 0; round < 500; ++round) {
    const PolynomialAt here(p, z);
    if (std::abs(here.value) <= here.rounding) break;
    Root step = here.value / here.slope;
    step *= std::min(1.0L, std::abs(z) / std::abs(step));
    for (int cut = 0; cut < 60 && std::abs(PolynomialAt(p, z - step).value) >= std::abs(here.value); ++cut) step /= 2;
    z -= step;
  }
  return z;
}

// Each real root, and one of each conjugate pair. Neither end of `p` may be 0. Each root is divided out as it is found,
// small ones first, so the factors multiply back to `p` even where roots coincide and none of them is accurate.
inline std::vector<Root> roots_of(Polynomial p) {
  std::vector<Root> roots;
  while (p.size() > 1) {
    Root z = small_root(p);
    const PolynomialAt on_axis(p, z.real());
    const bool is_real = p.size() == 2 || std::abs(on_axis.value) <= 4 * on_axis.rounding ||
                         std::abs(z.imag()) <= 1e-17L * std::abs(z.real());
    z = {z.real(), is_real ? 0 : std::abs(z.imag())};
    roots.push_back(z);
    p.resize(p.size() - (is_real ? 1 : 2));
    for (std::size_t k = 1; k < p.size(); ++k) {
      p[k] += (is_real ? 1 : 2) * z.real() * p[k - 1];
      if (!is_real && k > 1) p[k] -= std::norm(z) * p[k - 2];
    }
  }
  return roots;
}

}  // namespace wavefuse::plugins
