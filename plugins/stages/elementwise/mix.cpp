#include <cmath>

#include "plugin.hpp"
#include "wavefuse/sdk/live.hpp"

namespace wavefuse::plugins {

struct Mix {
  static constexpr auto doc = "Shift in frequency: multiply by exp(2j*pi*frequency*index/rate).";
  Param<double> frequency{
      "frequency", required, "In Hz, or in cycles a sample if the axis has no rate.", {.primary = true}};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    Axis time = x.axis(axis);
    if (time.stated == 0 && std::abs(frequency * time.step) > 0.5) {
      warn(text("the signal has no rate, so 'mix' shifts it by ", frequency * time.step,
                " cycles a sample: for a frequency in Hz, give the input a 'rate'"));
    }
    // Whole turns are dropped in double precision, so the phase stays exact however long the signal is.
    const Array cycles = turns(x, axis, frequency * time.step);
    const Array phase = cast((cycles - round(cycles)) * (2 * pi), real_type(x.dtype()));
    const Array mixed = x * complex(cos(phase), sin(phase));
    if (time.centre == 0 || time.frequency != 0) return mixed;
    // What was at -frequency, or at its alias within the band, is now at 0 Hz. With no rate, that is unknown.
    time.centre = time.stated != 0 ? time.centre - std::remainder(frequency, 1 / time.step) : 0;
    return with_axis(mixed, axis, time);
  }
};
WAVEFUSE_PLUGIN(stage<Mix>("mix"))

}  // namespace wavefuse::plugins
