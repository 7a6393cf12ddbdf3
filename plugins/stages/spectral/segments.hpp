// Overlapping, windowed segments, as the short-time stages use them.
#pragma once

#include "stages/common/shapes.hpp"
#include "stages/common/windows.hpp"

namespace wavefuse::plugins {

struct Segments {
  int64_t size;
  int64_t hop;
  WindowShape shape;

  Segments(int64_t size, optional<int64_t> noverlap, const Value& kind)
      : size(size), hop(size - noverlap.value_or(size / 2)), shape(kind, "window") {
    if (hop < 1)
      fail(text("'noverlap' is ", *noverlap, ", but must be less than the segment's ", size, " samples"), "",
           "noverlap");
  }

  Array window() const { return shape.values(size, false); }
  Array window_sum() const {
    return total_of(size, [&](auto i) { return shape.element(i, size, false); });
  }
  Array window_energy() const {
    return total_of(size, [&](auto i) {
      const auto value = shape.element(i, size, false);
      return value * value;
    });
  }
};

// The parameters of a stage that cuts a signal into segments and transforms each.
struct ShortTime {
  Param<int64_t> nperseg{"nperseg", 256, "Samples in a segment.", {.primary = true, .min = 1, .max = 1 << 30}};
  Param<optional<int64_t>> noverlap{
      "noverlap", {}, "Samples that neighbouring segments share. The default is half.", {.min = 0}};
  Param<Value> window{"window", "hann", "A name, [kaiser, beta] or [tukey, alpha].", window_options()};
  Param<optional<int64_t>> nfft{"nfft", {}, "Pad each segment to this length.", {.min = 1}};
  Param<int> axis{"axis", -1, "The time axis."};

  // As in SciPy, a signal shorter than one segment shortens the segment.
  Segments segments(Array x) const {
    const Extent length = x.size(axis);
    if (!length.known() || length.value() >= nperseg) return {nperseg, noverlap, window};
    if (length.value() == 0) fail(text("there are no samples to transform: ", x.describe()));
    warn(text("'nperseg' is ", nperseg, ", but ", x.describe(), ": using ", length.value()));
    return {length.value(), noverlap, window};
  }

  // Transforms the frames' axis `within`, times the window and `gain`. Real frames give one side.
  Array spectra(Array frames, int within, const Segments& cut, Array gain) const {
    if (nfft && *nfft < cut.size)
      fail(text("'nfft' is ", *nfft, ", but must be at least the segment's ", cut.size, " samples"), "", "nfft");
    const Array tapered = resize(frames * along(cut.window() * gain, frames, within), within, nfft.value_or(cut.size));
    return frames.is_complex() ? fft(tapered, {within}) : rfft(tapered, {within});
  }
};

}  // namespace wavefuse::plugins
