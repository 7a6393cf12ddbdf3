#include "spectral/segments.hpp"

namespace wavefuse::plugins {

struct Stft : ShortTime {
  static constexpr auto doc =
      "The short-time transform, scipy.signal.stft, as (time, frequency) in place of the time axis.";

  Array operator()(Array x) const {
    const int time = x.resolve(axis);
    const Segments cut = segments(x);
    const Extent length = x.size(time);
    // Half a segment of zeros goes at each end, and enough more to finish the last segment.
    const int64_t half = cut.size / 2;
    const Extent padded = ceil_div(length + (2 * half - cut.size), cut.hop) * cut.hop + cut.size;
    const Array frames = frame(pad(x, time, half, padded - length - half), time, cut.size, cut.hop);

    Axis middles = frames.axis(time);
    middles.origin = x.axis(time).origin;
    middles.source_length = length.known() ? length.value() : 0;
    return spectra(with_axis(frames, time, middles), time + 1, cut, 1 / cut.window_sum());
  }
};
WAVEFUSE_PLUGIN(stage<Stft>("stft"))

}  // namespace wavefuse::plugins
