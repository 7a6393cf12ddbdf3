#include <algorithm>

#include "stages/spectral/periodograms.hpp"

namespace wavefuse::plugins {

struct Welch : Periodograms, Scaling {
  static constexpr auto doc = "The power spectral density, scipy.signal.welch. It is two-sided for complex input.";

  Array operator()(Array x) const {
    const int time = x.resolve(axis);
    return both_sides(averaged(abs2(amplitudes(x, scaling == "density")), time), time);
  }
};

struct Spectrogram : Periodograms, Scaling {
  static constexpr auto doc = "The periodograms that `welch` averages, as (time, frequency) in place of the time axis.";

  Array operator()(Array x) const { return both_sides(abs2(amplitudes(x, scaling == "density")), x.resolve(axis) + 1); }
};

struct Periodogram : Detrending, Scaling {
  static constexpr auto doc =
      "The power spectral density from one segment, the whole signal, scipy.signal.periodogram.";
  Param<Value> window{"window", "boxcar", "A name, [kaiser, beta] or [tukey, alpha].", window_options()};
  Param<optional<int64_t>> nfft{"nfft", {}, "Pad or crop the signal to this length.", {.min = 1}};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    const int64_t length = std::min(x.size(axis).value(), nfft.value_or(INT64_MAX));
    if (length < x.size(axis).value())
      warn(text("'nfft' crops the signal from ", x.size(axis).value(), " to ", length, " samples"));
    return call("welch", {resize(x, axis, length)},
                {{"nperseg", std::max<int64_t>(length, 1)},
                 {"noverlap", 0},
                 {"window", window},
                 {"nfft", optional<int64_t>(nfft)},
                 {"detrend", trend()},
                 {"scaling", std::string(scaling)},
                 {"axis", int{axis}}});
  }
};
WAVEFUSE_PLUGIN(stage<Welch>("welch"), stage<Spectrogram>("spectrogram"), stage<Periodogram>("periodogram"))

}  // namespace wavefuse::plugins
