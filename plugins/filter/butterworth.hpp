// scipy.signal.butter, as second-order sections.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "filter/band.hpp"

namespace wavefuse::plugins {

class Butterworth {
 public:
  // The edges are warped so that the bilinear transform, z = (1 + s) / (1 - s), puts them in the right place.
  explicit Butterworth(Band band)
      : band_(band), low_(std::tan(pi / 2 * band.low)), high_(std::tan(pi / 2 * band.high)) {}

  // The best damped section comes first.
  std::vector<Section> sections(int order) const {
    std::vector<Section> all;
    if (order % 2 == 1) add(all, -1.0);
    for (int k = order / 2 - 1; k >= 0; --k) add(all, std::polar(1.0, pi * (2 * k + 1 + order) / (2 * order)));
    return all;
  }

 private:
  using Complex = std::complex<double>;

  static Complex bilinear(Complex s) { return (1.0 + s) / (1.0 - s); }

  // Adds the sections for one pole of the analogue prototype, and for its conjugate unless it is real.
  void add(std::vector<Section>& all, Complex pole) const {
    const bool is_real = pole.imag() == 0;
    if (band_.low == 0 || band_.high == 1) {
      const double side = band_.low == 0 ? 1 : -1;  // the pass band holds z = side, and the zeros lie opposite
      const Complex z = bilinear(band_.low == 0 ? pole * high_ : low_ / pole);
      all.push_back(is_real ? section(side, 0, z, 0, side) : section(2 * side, 1, z, std::conj(z), side));
      return;
    }
    const Complex middle = pole * (high_ - low_) / 2.0;
    const Complex spread = std::sqrt(middle * middle - low_ * high_);
    const Complex first = bilinear(middle + spread);
    const Complex second = bilinear(middle - spread);
    const Complex centre = bilinear({0, std::sqrt(low_ * high_)});
    all.push_back(section(0, -1, first, is_real ? second : std::conj(first), centre));
    if (!is_real) all.push_back(section(0, -1, second, std::conj(second), centre));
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
