#include <algorithm>
#include <cmath>

#include "spectral/segments.hpp"

namespace wavefuse::plugins {

struct Istft {
  static constexpr auto doc =
      "The inverse of `stft`, scipy.signal.istft, from (..., time, frequency). It trims to the original length, "
      "except on a pipe.";
  Param<optional<int64_t>> nperseg{"nperseg",
                                   {},
                                   "Samples in a segment. The default is the transform's length.",
                                   {.primary = true, .min = 1, .max = 1 << 30}};
  Param<optional<int64_t>> noverlap{
      "noverlap",
      {},
      "Samples that neighbouring segments share. The default is that of `stft`, else half.",
      {.min = 0}};
  Param<Value> window{"window", "hann", "The window that `stft` used.", window_options()};

  Array operator()(Array x) const {
    if (x.rank() < 2) fail(text("'istft' needs (time, frequency), but ", x.describe()), "use 'stft' first");
    const Array frames = inverted(x);
    const int64_t points = frames.size(-1).value();
    const int64_t size = nperseg.value_or(points);
    if (size > points)
      fail(text("'nperseg' is ", size, ", but the transforms have ", points, " points"), "", "nperseg");
    const Segments cut(size, noverlap ? *noverlap : overlap_of(frames, size), window);

    const Array taper = constant(cut.window);
    const auto added = [&](Array parts) { return call("overlap_add", {parts}, {{"hop", cut.hop}}); };
    const Array total = added(slice(frames, -1, 0, size) * (taper * (cut.window_sum() / static_cast<double>(points))));
    const Array weight = added(broadcast(cast(taper * taper, real_type(x.dtype())), {x.size(-2), size}));
    const Array signal = total / where(weight > 1e-10, weight, 1);

    Extent length = signal.size(-1) - size / 2 * 2;
    if (x.axis(-2).source_length > 0) length = min(length, Extent(x.axis(-2).source_length));
    return with_axis(slice(signal, -1, size / 2, length), -1, total.axis(-1));
  }

  // A spectrum that does not say otherwise is one-sided, as in SciPy.
  Array inverted(Array x) const {
    const Axis info = x.axis(-1);
    if (info.frequency != 0 && info.one_sided == 0) return ifft(x, {-1});
    const int64_t even = 2 * (x.size(-1).value() - 1);
    const int64_t points = info.frequency != 0 ? info.transform_length : nperseg == even + 1 ? even + 1 : even;
    return irfft(resize(x, -1, points / 2 + 1), {-1}, points);
  }

  // Frames that came from `stft` show their hop in their steps.
  static optional<int64_t> overlap_of(Array frames, int64_t size) {
    const int64_t hop = std::llround(frames.axis(-2).step / frames.axis(-1).step);
    if (frames.axis(-2).source_length == 0 || hop < 1 || hop > size) return {};
    return size - hop;
  }
};
WAVEFUSE_PLUGIN(stage<Istft>("istft"))

}  // namespace wavefuse::plugins
