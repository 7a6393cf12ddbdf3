#include <algorithm>
#include <numeric>
#include <vector>

#include "stages/common/shapes.hpp"
#include "stages/common/windowed_sinc.hpp"

namespace wavefuse::plugins {

struct Resample {
  static constexpr auto doc =
      "Change the rate by up/down, scipy.signal.resample_poly, or the length to n, scipy.signal.resample.";
  Param<optional<int64_t>> up{
      "up", {}, "The factor to multiply the rate by. The default is 1.", {.min = 1, .max = 1e7}};
  Param<optional<int64_t>> down{
      "down", {}, "The factor to divide the rate by. The default is 1.", {.min = 1, .max = 1e7}};
  Param<optional<int64_t>> n{"n", {}, "The new length, for resampling a periodic signal by transforms.", {.min = 1}};
  Param<optional<Value>> window{
      "window", {}, "The window of the filter for `up` and `down`. The default is [kaiser, 5].", window_options()};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    if (n.has_value() == (up || down)) fail("'resample' needs either 'up' and 'down', or 'n'");
    if (n && window) fail("'window' applies to 'up' and 'down', not to 'n'", "", "window");
    if (n) return by_transform(x);
    const int64_t common = std::gcd(up.value_or(1), down.value_or(1));
    return by_filter(x, up.value_or(1) / common, down.value_or(1) / common);
  }

  Array by_filter(Array x, int64_t p, int64_t q) const {
    if (p == q) return x;
    const int64_t half = 10 * std::max(p, q);
    const WindowShape shape(window.value_or(std::vector<Value>{"kaiser", 5}), "window");
    const WindowedSinc filter{2 * half + 1, 0, 1 / static_cast<double>(std::max(p, q)), shape};
    // Leading zeros make the filter's delay a whole number of output samples, which are then dropped.
    const int64_t delay = ceil_div(half, q).value();
    const Array taps = filter.taps(half - delay * q, filter.count, static_cast<double>(p));
    const Array filtered = convolve(x, along(taps, x, axis), {axis}, p, q);
    return with_axis(slice(filtered, axis, delay, ceil_div(x.size(axis) * p, q)), axis, filtered.axis(axis));
  }

  Array by_transform(Array x) const {
    const int64_t length = x.size(axis).value();
    const int64_t shared = std::min(length, *n);
    // With an even count, the last shared bin stands for both of its frequencies. It is split in two going up, and
    // takes in the other going down.
    const auto weighted = [&](Array bins, double weight) {
      const double edge = shared % 2 == 0 && length != *n ? weight : 1;
      return bins * (where(2 * index(bins, axis) == shared, edge, 1) / length);
    };
    if (!x.is_complex()) {
      const Array kept = weighted(slice(rfft(x, {axis}), axis, 0, shared / 2 + 1), *n < length ? 2 : 0.5);
      return irfft(resize(kept, axis, *n / 2 + 1), {axis}, *n);
    }
    const Array spectrum = fft(x, {axis});
    if (length == *n) return ifft(spectrum / length, {axis});
    const double edge = *n < length ? 1 : 0.5;
    const int64_t half = shared / 2;
    const Array positive = resize(weighted(slice(spectrum, axis, 0, half + 1), edge), axis, *n);
    Array negative = slice(spectrum, axis, length - half, half);
    negative = negative * (where(index(negative, axis) == 0, shared % 2 == 0 ? edge : 1, 1) / length);
    return ifft(half == 0 ? positive : positive + pad(negative, axis, *n - half, 0), {axis});
  }
};
WAVEFUSE_PLUGIN(stage<Resample>("resample"))

}  // namespace wavefuse::plugins
