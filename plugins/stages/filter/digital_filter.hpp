// From an analogue prototype to second-order sections for a band, as scipy.signal.iirfilter.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <vector>

#include "stages/filter/band.hpp"
#include "stages/filter/prototypes.hpp"

namespace wavefuse::plugins {

class DigitalFilter {
 public:
  // The edges are warped so that the bilinear transform, z = (1 + s) / (1 - s), puts them in the right place.
  explicit DigitalFilter(Band band)
      : band_(band), low_(std::tan(pi / 2 * band.low)), high_(std::tan(pi / 2 * band.high)) {}

  std::vector<Section> sections(const Prototype& prototype) const {
    std::vector<Section> all;
    for (const Prototype::Factor& factor : prototype.factors) {
      band_.low == 0 || band_.high == 1 ? add_one_edge(all, factor) : add_two_edges(all, factor);
    }
    for (std::size_t k = 0; k < 3; ++k) all[0][k] *= prototype.gain;
    return all;
  }

 private:
  using Complex = std::complex<double>;

  static Complex bilinear(Complex s) { return (1.0 + s) / (1.0 - s); }
  // The middle coefficient of a numerator whose zeros lie at this analogue frequency.
  static double notch_at(double frequency) { return -2 * bilinear({0, frequency}).real(); }

  void add_one_edge(std::vector<Section>& all, const Prototype::Factor& factor) const {
    const auto& [pole, zero] = factor;
    const double side = band_.low == 0 ? 1 : -1;  // the pass band holds z = side, and zeros at infinity lie opposite
    const Complex z = bilinear(band_.low == 0 ? pole * high_ : low_ / pole);
    const double b1 = std::isinf(zero) ? 2 * side : notch_at(band_.low == 0 ? zero * high_ : low_ / zero);
    all.push_back(pole.imag() == 0 ? section(side, 0, z, 0, side) : section(b1, 1, z, std::conj(z), side));
  }

  // The two points that a point of the prototype becomes.
  std::array<Complex, 2> images(Complex s) const {
    const Complex middle = s * (high_ - low_) / 2.0;
    const Complex spread = std::sqrt(middle * middle - low_ * high_);
    return {middle + spread, middle - spread};
  }

  void add_two_edges(std::vector<Section>& all, const Prototype::Factor& factor) const {
    const std::array poles = images(band_.stop ? 1.0 / factor.pole : factor.pole);
    const double zero = band_.stop ? 1 / factor.zero : factor.zero;
    const double upper_zero = std::isinf(zero) ? 0 : std::abs(images({0, zero})[0].imag());
    const Complex passed = band_.stop ? 1 : bilinear({0, std::sqrt(low_ * high_)});
    const bool is_real = factor.pole.imag() == 0;
    for (std::size_t i = 0; i < (is_real ? 1U : 2U); ++i) {
      const Complex p = bilinear(poles[i]);
      const Complex q = is_real ? bilinear(poles[1]) : std::conj(p);
      const bool is_upper = (std::abs(poles[0]) > std::abs(poles[1])) == (i == 0);
      all.push_back(std::isinf(zero)
                        ? section(0, -1, p, q, passed)
                        : section(notch_at(is_upper ? upper_zero : low_ * high_ / upper_zero), 1, p, q, passed));
    }
  }

  // The numerator 1, b1, b2 over two poles, scaled to a gain of 1 at the point z.
  static Section section(double b1, double b2, Complex p, Complex q, Complex z) {
    const double gain = std::abs((z - p) * (z - q) / (z * z + b1 * z + b2));
    return {gain, gain * b1, gain * b2, 1, -(p + q).real(), (p * q).real()};
  }

  Band band_;
  double low_;
  double high_;
};

}  // namespace wavefuse::plugins
