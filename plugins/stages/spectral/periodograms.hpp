#include <cmath>
#include <string>

#include "spectral/segments.hpp"

namespace wavefuse::plugins {

struct Periodograms : ShortTime {
  Param<Value> detrend{"detrend",
                       "constant",
                       "What to subtract from each segment: constant, linear, or false for nothing.",
                       {.choices = {"constant", "linear", "none"}}};
  Param<std::string> scaling{"scaling", "density", "Power per Hz, or power.", {.choices = {"density", "spectrum"}}};

  // The time axis becomes (time, frequency), with each segment's time at its middle.
  Array powers(Array x) const {
    const int time = x.resolve(axis);
    const Segments cut = segments(x);
    Array frames = frame(x, time, cut.size, cut.hop);
    Axis middles = frames.axis(time);
    middles.origin += x.axis(time).step * static_cast<double>(cut.size) / 2;
    frames = with_axis(frames, time, middles);
    if (const std::string kind = trend(); kind != "none")
      frames = call("detrend", {frames}, {{"kind", kind}, {"axis", time + 1}});
    const double gain =
        scaling == "density" ? std::sqrt(std::abs(x.axis(time).step) / cut.window_energy()) : 1 / cut.window_sum();
    return abs2(spectra(frames, time + 1, cut, gain));
  }

  std::string trend() const {
    if (detrend.is_bool()) return detrend.as<bool>("detrend") ? "constant" : "none";
    return detrend.as<std::string>("detrend");
  }

  // On one side, every bin but 0 and the Nyquist frequency also stands for its mirror image.
  static Array both_sides(Array power, int frequency) {
    const Axis info = power.axis(frequency);
    const Array twice = 2 * index(power, frequency);
    if (info.one_sided != 0) power = power * where(twice == 0 || twice == info.transform_length, 1, 2);
    return with_quantity(power, Quantity::power);
  }
};

struct Welch : Periodograms {
  static constexpr auto doc = "The power spectral density, scipy.signal.welch. It is two-sided for complex input.";

  Array operator()(Array x) const {
    const int time = x.resolve(axis);
    return both_sides(squeeze(mean(powers(x), {time}), {time}), time);
  }
};

struct Spectrogram : Periodograms {
  static constexpr auto doc = "The periodograms that `welch` averages, as (time, frequency) in place of the time axis.";

  Array operator()(Array x) const { return both_sides(powers(x), x.resolve(axis) + 1); }
};
WAVEFUSE_PLUGIN(stage<Welch>("welch"), stage<Spectrogram>("spectrogram"))

}  // namespace wavefuse::plugins
