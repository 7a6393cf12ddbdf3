#include <cmath>
#include <complex>
#include <vector>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

// A complex number, as the logarithm of its size and its angle in turns. The angle is a quotient, so that whole turns
// of its powers can be dropped exactly.
struct Spiral {
  double growth;
  double turns;
  double per = 1;

  static Spiral of(std::complex<double> z, const char* name) {
    if (!std::isnormal(std::abs(z))) fail(text("'", name, "' must be finite, and not 0"), "", name);
    return {std::log(std::abs(z)), std::arg(z) / (2 * pi)};
  }

  Array power(Array exponent) const {
    const Array angle = exponent * turns % per * (2 * pi / per);
    const Array unit = complex(cos(angle), sin(angle));
    return growth == 0 ? unit : unit * exp(exponent * growth);
  }
};

struct ChirpTransform {
  Param<optional<int64_t>> m{
      "m", {}, "The number of results. The default is the input's length.", {.min = 1, .max = 1e9}};
  Param<int> axis{"axis", -1, "The axis to transform."};

  int64_t points(Array x) const {
    if (x.size(axis).value() == 0) fail(text("there are no samples to transform: ", x.describe()));
    return m.value_or(x.size(axis).value());
  }

  // Bluestein's: n k = (n^2 + k^2 - (k - n)^2) / 2 makes the sum a convolution.
  Array chirped(Array x, Spiral start, Spiral ratio) const {
    const int64_t n = x.size(axis).value();
    const int64_t count = points(x);
    const int64_t length = quick_length(n + count - 1);
    const auto chirp = [&](Array k, double sign) { return ratio.power(k * k * (sign / 2)); };
    const Array place = positions(length);
    const Array lag = where(place < count, place, min(length - place, n - 1));
    const Array response = fft(chirp(lag, -1), {0}) / length;
    const Array turned =
        with_axis(x, axis, Axis()) * along(start.power(-positions(n)) * chirp(positions(n), 1), x, axis);
    const Array sums = ifft(fft(resize(turned, axis, length), {axis}) * along(response, x, axis), {axis});
    return with_axis(slice(sums, axis, 0, count), axis, Axis()) * along(chirp(positions(count), 1), x, axis);
  }

  // Powers of two, and those with one small odd factor, are the quickest on every target.
  static int64_t quick_length(int64_t least) {
    int64_t best = INT64_MAX;
    for (int64_t length : {1, 3, 5}) {
      while (length < least) length *= 2;
      best = std::min(best, length);
    }
    return best;
  }
};

struct Czt : ChirpTransform {
  static constexpr auto doc = "The z-transform at the points a * w**-k of a spiral, scipy.signal.czt.";
  Param<optional<std::complex<double>>> w{"w", {}, "The ratio between points. The default is exp(-2j*pi/m)."};
  Param<std::complex<double>> a{"a", 1.0, "The first point."};

  Array operator()(Array x) const {
    return chirped(x, Spiral::of(a, "a"), w ? Spiral::of(*w, "w") : Spiral{0, -1, static_cast<double>(points(x))});
  }
};

struct ZoomFft : ChirpTransform {
  static constexpr auto doc = "The Fourier transform over a range of frequencies, scipy.signal.zoom_fft.";
  Param<std::vector<double>> fn{
      "fn", required, "[lowest, highest], or the highest for a range from 0.", {.primary = true}};
  Param<optional<double>> fs{"fs", {}, "The sample rate. The default is the axis's, or 2 if it has none."};
  Param<bool> endpoint{"endpoint", false, "Include the highest frequency."};

  Array operator()(Array x) const {
    if (fn.empty() || fn.size() > 2) fail("'fn' needs one or two frequencies", "write 'fn: [950, 1050]'", "fn");
    if (fs && !(*fs > 0)) fail("'fs' must be positive", "", "fs");
    const Axis time = x.axis(axis);
    const double rate = fs.value_or(time.stated != 0 ? 1 / time.step : 2);
    const double lowest = fn.size() == 2 ? fn.front() : 0;
    const auto steps = static_cast<double>(std::max<int64_t>(points(x) - (endpoint ? 1 : 0), 1));
    const double span = fn.back() - lowest;
    Axis bins(span / steps, fs ? "Hz" : fft(x, {axis}).axis(axis).unit);
    bins.origin = lowest;
    const Array result = chirped(x, {0, lowest, rate}, {0, -span / rate, steps});
    return span == 0 ? result : with_axis(result, axis, bins);
  }
};
WAVEFUSE_PLUGIN(stage<Czt>("czt"), stage<ZoomFft>("zoom_fft"))

}  // namespace wavefuse::plugins
