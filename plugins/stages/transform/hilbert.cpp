#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Hilbert {
  static constexpr auto doc = "The analytic signal, scipy.signal.hilbert.";
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    require_real(x, "hilbert", "take the real part with 'expr: real(_)'");
    const Extent n = x.size(axis);
    const Array spectrum = fft(x, {axis});
    const Array twice = 2 * index(spectrum, axis);
    return ifft(spectrum * (where(twice == 0 || twice == n, 1, 2 * (twice < n)) / n), {axis});
  }
};
WAVEFUSE_PLUGIN(stage<Hilbert>("hilbert"))

}  // namespace wavefuse::plugins
