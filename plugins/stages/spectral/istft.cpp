#include <algorithm>
#include <cmath>
#include <utility>

#include "stages/spectral/segments.hpp"

namespace wavefuse::plugins {

struct Istft {
  static constexpr auto doc =
      "The inverse of `stft`, scipy.signal.istft, from the axes that it made, or else (..., time, frequency). It trims "
      "to the original length, "
      "except on a pipe.";
  Param<optional<int64_t>> nperseg{"nperseg",
                                   {},
                                   "Samples in a segment. The default is that of `stft`, else the transform's length.",
                                   {.primary = true, .min = 1, .max = 1 << 30}};
  Param<optional<int64_t>> noverlap{
      "noverlap",
      {},
      "Samples that neighbouring segments share. The default is that of `stft`, else half.",
      {.min = 0}};
  Param<optional<Value>> window{"window", {}, "The default is that of `stft`, else hann.", window_options()};

  // A sample whose windows' squares sum to no more is not divided by that sum, as in SciPy.
  static constexpr double least_weight = 1e-10;

  Array operator()(Array x) const {
    if (x.rank() < 2) fail(text("'istft' needs (time, frequency), but ", x.describe()), "use 'stft' first");
    const auto [time, frequency] = axes_of(x);
    if (time == x.rank() - 2 && frequency == x.rank() - 1) return restored(x);
    Axes order = all_axes(x);
    std::erase(order, time);
    std::erase(order, frequency);
    order.insert(order.end(), {time, frequency});
    const Array signal = restored(transpose(x, order));
    Axes back = all_axes(signal);
    std::rotate(back.begin() + time - (frequency < time ? 1 : 0), back.end() - 1, back.end());
    return transpose(signal, back);
  }

  // Time and frequency: the axes that `stft` made, wherever they are now, or else the last two.
  static std::pair<int, int> axes_of(Array x) {
    const int last = x.rank() - 1;
    int frequency = last;
    while (frequency >= 0 && x.axis(frequency).segment_length == 0) --frequency;
    if (frequency < 0) return {last - 1, last};
    const int before = frequency == 0 ? 1 : frequency - 1;
    if (x.axis(before).source_step != 0) return {before, frequency};
    for (const int axis : all_axes(x)) {
      if (axis != frequency && x.axis(axis).source_step != 0) return {axis, frequency};
    }
    return {before, frequency};
  }

  Array restored(Array x) const {
    const Array frames = inverted(x);
    const int64_t points = frames.size(-1).value();
    const Segments cut = segments(x.axis(-1), frames, points);
    const int64_t size = cut.size;
    if (!is_invertible(cut)) {
      warn(text("'istft' cannot restore every sample, since windows of ", size, " that overlap by ", size - cut.hop,
                " sum to zero in places: give 'stft' a larger 'noverlap', or 'window: hamming'"));
    }

    const Array taper = cut.window();
    const auto added = [&](Array parts) { return call("overlap_add", {parts}, {{"hop", cut.hop}}); };
    const Array total = added(slice(frames, -1, 0, size) * (taper * (cut.window_sum() / points)));
    const Array weight = added(broadcast(cast(taper * taper, real_type(x.dtype())), {x.size(-2), size}));
    const Array signal = total / where(weight > least_weight, weight, 1);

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

  Segments segments(const Axis& bins, Array frames, int64_t points) const {
    const bool from_stft = bins.segment_length > 0;
    // Fewer bins stand for fewer samples over the same time.
    const double scale = from_stft ? static_cast<double>(points) / static_cast<double>(bins.transform_length) : 1;
    const int64_t size =
        nperseg.value_or(from_stft ? std::max(std::llround(bins.segment_length * scale), 1LL) : points);
    if (size > points) {
      fail(text("'nperseg' is ", size, ", but the transforms have ", points, " points"), "", "nperseg");
    }
    const Value kind = window.value_or(from_stft ? WindowShape::kind_of(bins) : Value("hann"));
    if (noverlap) return {size, noverlap, kind};
    const int64_t hop = std::llround(hop_of(bins, frames) * scale);
    if (hop > size) {
      warn(text("the frames are ", hop, " samples apart, which leaves gaps between segments of ", size,
                ": 'istft' overlaps them by half instead, unless you give it 'noverlap'"));
    }
    return {size, hop < 1 || hop > size ? optional<int64_t>() : size - hop, kind};
  }

  // The step of the time axis shows the hop even after frames were dropped. 0 if the frames did not come from `stft`.
  static double hop_of(const Axis& bins, Array frames) {
    const Axis time = frames.axis(-2);
    if (bins.segment_length == 0)
      return time.source_length == 0 && time.source_step == 0 ? 0 : time.step / frames.axis(-1).step;
    return time.source_step == 0 ? static_cast<double>(bins.segment_hop) : std::abs(time.step / time.source_step);
  }

  // scipy.signal.check_NOLA. The hop around the window's middle nearly always settles it.
  static bool is_invertible(const Segments& cut) {
    const auto square = [&](int64_t i) {
      return std::pow(cut.shape.element(static_cast<double>(i), cut.size, false), 2);
    };
    const int64_t first = (cut.size - cut.hop) / 2;
    for (int64_t start = first; start < first + cut.hop; ++start) {
      if (square(start) > least_weight) continue;
      double weight = 0;
      for (int64_t i = start % cut.hop; i < cut.size; i += cut.hop) weight += square(i);
      if (weight <= least_weight) return false;
    }
    return true;
  }
};
WAVEFUSE_PLUGIN(stage<Istft>("istft"))

}  // namespace wavefuse::plugins
