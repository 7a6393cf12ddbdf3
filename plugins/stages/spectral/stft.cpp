#include "stages/spectral/segments.hpp"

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
    middles.source_step = x.axis(time).step;
    const Array result = spectra(with_axis(frames, time, middles), time + 1, cut, 1 / cut.window_sum());

    Axis bins = result.axis(time + 1);
    bins.segment_length = cut.size;
    bins.segment_hop = cut.hop;
    cut.shape.note_on(bins);
    return with_axis(result, time + 1, bins);
  }
};
WAVEFUSE_PLUGIN(stage<Stft>("stft"))

}  // namespace wavefuse::plugins
