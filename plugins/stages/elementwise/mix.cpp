#include "common/plugin.hpp"

namespace wavefuse::plugins {

struct Mix {
  static constexpr auto doc = "Shift in frequency: multiply by exp(2j*pi*frequency*index/rate).";
  Param<double> frequency{
      "frequency", required, "In Hz, or in cycles a sample if the axis has no rate.", {.primary = true}};
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    // Whole turns are dropped in double precision, so the phase stays exact however long the signal is.
    const Array turns = index(x, axis) * (frequency * x.axis(axis).step);
    const Array phase = cast((turns - round(turns)) * (2 * pi), real_type(x.dtype()));
    return x * complex(cos(phase), sin(phase));
  }
};
WAVEFUSE_PLUGIN(stage<Mix>("mix"))

}  // namespace wavefuse::plugins
