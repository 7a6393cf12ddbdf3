// A filter that is given by its numerator and denominator, as second-order sections.
#pragma once

#include <array>
#include <vector>

#include "plugin.hpp"
#include "stages/filter/roots.hpp"

namespace wavefuse::plugins {

using Quadratic = std::array<long double, 3>;  // in powers of the delay

// Leja's order: each root is the furthest from those before it, so that no partial product grows large.
inline void spread_out(std::vector<Root>& roots) {
  for (auto next = roots.begin(); next != roots.end(); ++next) {
    const auto distance = [&](Root z) {
      long double product = 1;
      for (auto earlier = roots.begin(); earlier != next; ++earlier)
        product *= std::abs((z - *earlier) * (z - std::conj(*earlier)));
      return product;
    };
    std::iter_swap(next, std::ranges::max_element(next, roots.end(), {}, distance));
  }
}

inline bool multiply_to(const std::vector<Quadratic>& factors, Polynomial wanted) {
  Polynomial product(2 * factors.size() + 1);
  product[0] = 1;
  for (const Quadratic& factor : factors) {
    for (std::size_t k = product.size(); k-- > 0;) {
      product[k] *= factor[0];
      for (std::size_t j = 1; j <= std::min<std::size_t>(k, 2); ++j) product[k] += factor[j] * product[k - j];
    }
  }
  wanted.resize(product.size());
  long double error = 0;
  long double size = 0;
  for (std::size_t k = 0; k < product.size(); ++k) {
    error += std::abs(product[k] - wanted[k]);
    size += std::abs(wanted[k]);
  }
  return error <= 1e-12 * size;
}

inline std::vector<Quadratic> quadratic_factors(const std::vector<double>& coefficients, const char* name) {
  Polynomial p(coefficients.begin(), coefficients.end());
  while (!p.empty() && p.back() == 0) p.pop_back();
  if (p.empty()) return {{0, 0, 0}};
  const auto first = std::ranges::find_if(p, [](long double value) { return value != 0; });
  std::vector<Root> roots = roots_of({first, p.end()});
  spread_out(roots);

  std::vector<Quadratic> factors{{*first, 0, 0}};
  std::size_t open = 0;  // the factor that has room for `room` more real roots
  int room = 2;
  const auto add_linear = [&](long double now, long double delayed) {
    if (room-- == 0) {
      open = factors.size();
      factors.push_back({1, 0, 0});
      room = 1;
    }
    Quadratic& q = factors[open];
    q = {q[0] * now, q[1] * now + q[0] * delayed, q[1] * delayed};
  };
  for (auto zero = p.begin(); zero != first; ++zero) add_linear(0, 1);
  for (const Root root : roots) {
    if (root.imag() == 0) add_linear(1, -root.real());
    if (root.imag() != 0) factors.push_back({1, -2 * root.real(), std::norm(root)});
  }
  if (room == 2 && factors.size() > 1) {
    factors.erase(factors.begin());
    for (long double& coefficient : factors[0]) coefficient *= *first;
  }
  if (!multiply_to(factors, p)) {
    fail(text("'", name, "' cannot be split into sections accurately"), "give the filter as 'sos'", name);
  }
  return factors;
}

inline std::vector<Section> sections_of(const std::vector<double>& b, const std::vector<double>& a) {
  constexpr std::size_t most = 129;
  for (const auto& [name, list] : {std::pair{"b", &b}, {"a", &a}}) {
    if (list->empty() || list->size() > most) {
      fail(text("'", name, "' needs 1 to ", most, " numbers, not ", list->size()),
           "a long numerator can be a 'fir' stage of its own", name);
    }
  }
  if (a[0] == 0) fail("the first number of 'a' cannot be 0", "", "a");
  std::vector<Quadratic> above = quadratic_factors(b, "b");
  std::vector<Quadratic> below = quadratic_factors(a, "a");
  std::vector<Section> sections(std::max(above.size(), below.size()));
  above.resize(sections.size(), {1, 0, 0});
  below.resize(sections.size(), {1, 0, 0});
  for (std::size_t i = 0; i < sections.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) {
      sections[i][k] = static_cast<double>(above[i][k]);
      sections[i][k + 3] = static_cast<double>(below[i][k]);
    }
  }
  return sections;
}

}  // namespace wavefuse::plugins
