#include "stages/events/places.hpp"

namespace wavefuse::plugins {

struct Cut {
  static constexpr auto doc =
      "Takes a signal and starts, and replaces the signal's last axis with (size, events): the samples from each "
      "start, with zeros beyond the signal.";
  Param<int64_t> size{"size", required, "Samples in each piece.", {.primary = true, .min = 1, .max = 1e12}};
  Param<int64_t> before{"before", 0, "How many of them come before the start.", {.min = -1e15, .max = 1e15}};

  Array operator()(Array signal, Array starts) const {
    require_an_axis(signal, "cut");
    if (starts.rank() != 1 || starts.is_complex()) {
      fail(text("'cut' needs real starts with one axis, but ", starts.describe()),
           "take the first row of 'bursts' with 'slice: {at: 0, axis: 0}'");
    }
    const Array pieces = excerpt(signal, cast(starts, DType::float64) - before, size);
    Axis within = pieces.axis(-2);
    within.origin = static_cast<double>(-before) * within.step;
    return with_axis(pieces, -2, within);
  }
};
WAVEFUSE_PLUGIN(stage<Cut>("cut"))

}  // namespace wavefuse::plugins
