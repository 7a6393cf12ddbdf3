// Filtering with no delay: forwards and then backwards, or with symmetric taps.
#pragma once

#include <algorithm>
#include <vector>

#include "stages/common/edges.hpp"

namespace wavefuse::plugins {

inline Array oddly_extended(Array x, int axis, int64_t margin) {
  if (x.size(axis).known() && x.size(axis).value() <= margin) {
    fail(text("filtering with zero phase needs more than ", margin, " samples, but ", x.describe()),
         "use a shorter filter, or 'zero_phase: false'");
  }
  return extended(cast(x, computing_type(x)), axis, margin, margin, Edge::odd);
}

// What scipy.signal.sosfiltfilt adds at each end.
inline int64_t usual_margin(const std::vector<Section>& sections) {
  const auto lacking = [&](int k) { return std::ranges::count(sections, 0.0, [&](const Section& s) { return s[k]; }); };
  return 3 * (2 * std::ssize(sections) + 1 - std::min(lacking(2), lacking(5)));
}

// Each pass starts as if its first sample had always been there, so it filters only the difference from that.
inline Array forwards_and_back(Array x, int axis, const std::vector<Section>& sections, int64_t margin) {
  double steady_gain = 1;
  for (const auto& [b0, b1, b2, a0, a1, a2] : sections) steady_gain *= (b0 + b1 + b2) / (a0 + a1 + a2);
  if (!std::isfinite(steady_gain)) fail("a filter with a pole at 0 Hz cannot run with zero phase", "", "zero_phase");
  const int64_t length = x.size(axis).value();
  // In double precision, since the first sample may be far larger than what the filter passes.
  Array y = oddly_extended(widened(x), axis, margin);
  for (int pass = 0; pass < 2; ++pass) {
    const Array first = slice(y, axis, 0, 1);
    y = reversed(scan(y - first, axis, sections) + first * steady_gain, axis);
  }
  return cast(with_axis(slice(y, axis, margin, length), axis, x.axis(axis)), computing_type(x));
}

// Samples `delay`, `delay + down` and so on of a full convolution, as many as cover `length`. `axis` is negative.
inline Array convolved_from(Array x, Array taps, int axis, int64_t delay, int64_t down, Extent length) {
  const int64_t skipped = ceil_div(delay, down).value();
  const Array full = convolve(x, pad(taps, axis, skipped * down - delay, 0), {axis}, 1, down);
  return slice(full, axis, skipped, ceil_div(length, down));
}

inline Array starting_with(Array y, Array x, int axis) {
  Axis time = y.axis(axis);
  time.origin = x.axis(axis).origin;
  return with_axis(y, axis, time);
}

}  // namespace wavefuse::plugins
