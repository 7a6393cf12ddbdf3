// The four cosine and sine transforms along one axis, unscaled as scipy.fft has them, each through one Fourier
// transform. They take real values on an axis that says nothing of its coordinates.
#pragma once

#include <complex>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

class Cosines {
 public:
  Cosines(Array x, int axis) : axis_(axis), n_(x.size(axis).value()) {}

  Array cosine(Array x, int type) const {
    if (type == 1) return real(spectrum(join(x, reversed(part(x, 1, n_ - 2), axis_))));
    if (type == 4) return n_ % 2 == 0 ? even_fourth(x, 1) : odd_fourth(x);
    return type == 2 ? second(x, 1) : third(x, 1);
  }

  Array sine(Array x, int type) const {
    if (type == 1) {
      const Array odd = join(pad(x, axis_, 1, 1), -reversed(x, axis_));
      return -imag(part(spectrum(odd), 1, n_));
    }
    if (type == 2) return reversed(second(x, -1), axis_);
    x = reversed(x, axis_);
    if (type == 3) return third(x, -1);
    return n_ % 2 == 0 ? even_fourth(x, -1) : odd_fourth(x) * (1 - 2 * (index(x, axis_) % 2));
  }

 private:
  Array plain(Array x) const { return with_axis(x, axis_, Axis()); }
  Array part(Array x, int64_t first, int64_t count, int64_t step = 1) const {
    return plain(slice(x, axis_, first, count, step));
  }
  Array join(Array a, Array b) const { return joined({a, b}, axis_, Axis()); }
  Array spectrum(Array x) const { return plain(x.is_complex() ? fft(x, {axis_}) : rfft(x, {axis_})); }
  // Element k is turned by -pi (k + offset) / `parts`, and scaled.
  Array turned(Array x, double offset, int64_t parts, double scale = 1) const {
    const Array angle = (index(x, axis_) + offset) * (-pi / static_cast<double>(parts));
    return x * (complex(cos(angle), sin(angle)) * scale);
  }
  // a[0], b[0], a[1], b[1] and so on.
  Array interleaved(Array a, Array b) const {
    const Extent pairs = a.size(axis_);
    const auto column = [&](Array y) { return regroup(y, axis_, 1, {pairs, 1}); };
    return part(regroup(joined({column(a), column(b)}, axis_ + 1, Axis()), axis_, 2, {pairs * 2}), 0, n_);
  }

  static Array with_sign(Array x, int sign) { return sign < 0 ? -x : x; }

  // Makhoul's order: the even samples, and then the odd ones backwards. A sine transform turns the odd ones' `sign`,
  // here of the samples and below of the results.
  Array second(Array x, int sign) const {
    const Array ordered = join(part(x, 0, (n_ + 1) / 2, 2), with_sign(part(x, n_ / 2 * 2 - 1, n_ / 2, -2), sign));
    const Array bins = turned(spectrum(ordered), 0, 2 * n_, 2);
    return join(real(bins), -imag(part(bins, (n_ - 1) / 2, (n_ - 1) / 2, -1)));
  }

  Array third(Array x, int sign) const {
    const Array mirrored = pad(part(x, n_ - 1, n_ / 2, -1), axis_, 1, 0);
    const Array bins = turned(complex(part(x, 0, n_ / 2 + 1), -plain(mirrored)), 0, -2 * n_);
    const Array ordered = irfft(bins, {axis_}, n_);
    return interleaved(part(ordered, 0, (n_ + 1) / 2), with_sign(part(ordered, n_ - 1, (n_ + 1) / 2, -1), sign));
  }

  Array even_fourth(Array x, int sign) const {
    const Array pairs = complex(part(x, 0, n_ / 2, 2), part(x, n_ - 1, n_ / 2, -2));
    const Array bins = turned(spectrum(turned(pairs, 0.25, n_)), 0, n_, 2);
    return interleaved(real(bins), with_sign(imag(reversed(bins, axis_)), -sign));
  }

  // The odd results of a second kind of twice the length.
  Array odd_fourth(Array x) const {
    const Array doubled = pad(x, axis_, 0, n_);
    return part(Cosines(doubled, axis_).second(doubled, 1), 1, n_, 2);
  }

  int axis_;
  int64_t n_;
};

}  // namespace wavefuse::plugins
