#include <algorithm>
#include <array>

#include "stages/spectral/periodograms.hpp"

namespace wavefuse::plugins {

struct CrossSpectra : Periodograms {
  // As in SciPy, the shorter input is padded, and the spectra have one side only if both inputs are real.
  std::array<Array, 2> both_amplitudes(Array x, Array y, bool density) const {
    const int rank = std::max(x.rank(), y.rank());
    std::array both{with_rank(x, rank), with_rank(y, rank)};
    const Extent length = max(both[0].size(axis), both[1].size(axis));
    const Axis time = both[both[0].axis(axis).stated != 0 ? 0 : 1].axis(axis);
    for (Array& each : both) {
      if (length.known()) each = resize(each, axis, length.value());
      if (each.axis(axis).stated == 0) each = with_axis(each, axis, time);
      if (x.is_complex() || y.is_complex()) each = cast(each, complex_type(each.dtype()));
      each = amplitudes(each, density);
    }
    return both;
  }

  int time_of(Array segments) const { return axis < 0 ? axis + segments.rank() - 1 : int{axis}; }
};

struct Csd : CrossSpectra, Scaling {
  static constexpr auto doc = "The cross spectral density of two inputs, the mean of conj(X) * Y, scipy.signal.csd.";

  Array operator()(Array x, Array y) const {
    const auto [a, b] = both_amplitudes(x, y, scaling == "density");
    return both_sides(averaged(conj(a) * b, time_of(a)), time_of(a));
  }
};

struct Coherence : CrossSpectra {
  static constexpr auto doc = "The magnitude-squared coherence of two inputs, from 0 to 1, scipy.signal.coherence.";

  Array operator()(Array x, Array y) const {
    const auto [a, b] = both_amplitudes(x, y, false);
    const int time = time_of(a);
    const Array cross = abs(averaged(conj(a) * b, time));
    return with_quantity(cross / averaged(abs2(a), time) * (cross / averaged(abs2(b), time)), Quantity::power);
  }
};
WAVEFUSE_PLUGIN(stage<Csd>("csd"), stage<Coherence>("coherence"))

}  // namespace wavefuse::plugins
