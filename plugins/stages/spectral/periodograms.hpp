// What the estimates of a spectrum share.
#pragma once

#include <cmath>
#include <string>

#include "stages/spectral/segments.hpp"

namespace wavefuse::plugins {

struct Detrending {
  Param<Value> detrend{"detrend",
                       "constant",
                       "What to subtract from each segment: constant, linear, or false for nothing.",
                       {.choices = {"constant", "linear", "none"}}};

  std::string trend() const {
    if (detrend.is_bool()) return detrend.as<bool>("detrend") ? "constant" : "none";
    return detrend.as<std::string>("detrend");
  }
};

struct Scaling {
  Param<std::string> scaling{"scaling", "density", "Power per Hz, or power.", {.choices = {"density", "spectrum"}}};
};

struct Periodograms : ShortTime, Detrending {
  // The time axis becomes (time, frequency), with each segment's time at its middle. Their squares are powers.
  Array amplitudes(Array x, bool density) const {
    const int time = x.resolve(axis);
    const Segments cut = segments(x);
    Array frames = frame(x, time, cut.size, cut.hop);
    Axis middles = frames.axis(time);
    middles.origin += x.axis(time).step * static_cast<double>(cut.size) / 2;
    frames = with_axis(frames, time, middles);
    if (const std::string kind = trend(); kind != "none")
      frames = call("detrend", {frames}, {{"kind", kind}, {"axis", time + 1}});
    const Array gain = density ? sqrt(std::abs(x.axis(time).step) / cut.window_energy()) : 1 / cut.window_sum();
    return spectra(frames, time + 1, cut, gain);
  }

  static Array averaged(Array products, int time) { return squeeze(mean(products, {time}), {time}); }

  // On one side, every bin but 0 and the Nyquist frequency also stands for its mirror image.
  static Array both_sides(Array power, int frequency) {
    const Axis info = power.axis(frequency);
    const Array twice = 2 * index(power, frequency);
    if (info.one_sided != 0) power = power * where(twice == 0 || twice == info.transform_length, 1, 2);
    return with_quantity(power, Quantity::power);
  }
};

}  // namespace wavefuse::plugins
