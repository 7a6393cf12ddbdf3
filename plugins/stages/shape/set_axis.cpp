#include <cmath>
#include <string>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct SetAxis {
  static constexpr auto doc = "Say what an axis's indices mean. The values stay as they are.";
  Param<int> axis{"axis", -1, "The axis to describe."};
  Param<optional<double>> rate{"rate", {}, "Samples a second, which makes the unit s."};
  Param<optional<double>> step{"step", {}, "The distance from one index to the next."};
  Param<optional<double>> origin{"origin", {}, "The coordinate of index 0. The default is scaled with the step."};
  Param<optional<std::string>> unit{"unit", {}, "The coordinates' unit, such as m."};

  Array operator()(Array x) const {
    if (rate && step) fail("give 'rate' or 'step', not both", "", "step");
    if (!rate && !step && !origin && !unit) fail("'set_axis' needs 'rate', 'step', 'origin' or 'unit'");
    if (rate && !(std::isnormal(*rate) && *rate > 0)) fail("'rate' must be a positive number", "", "rate");
    if (step && !std::isnormal(*step)) fail("'step' must be finite, and not 0", "", "step");
    if (origin && !std::isfinite(*origin)) fail("'origin' must be finite", "", "origin");
    Axis info = x.axis(axis);
    if (rate && info.frequency != 0) {
      fail("a frequency axis has no rate", "set the rate before the transform, or give 'step' in Hz", "rate");
    }
    if (rate || step) {
      const double spacing = rate ? 1 / *rate : *step;
      for (double* length : {&info.origin, &info.period, &info.source_step}) *length *= spacing / info.step;
      info.step = spacing;
      info.stated = 1;
    }
    info.origin = origin.value_or(info.origin);
    if (rate || unit) {
      const std::string name = unit.value_or("s");
      if (name.size() >= sizeof info.unit) fail(text("a unit may have ", sizeof info.unit - 1, " bytes"), "", "unit");
      // A radio's frequency means nothing among metres.
      if (name != info.unit && name != "s" && name != "Hz") info.centre = 0;
      info.unit[name.copy(info.unit, name.size())] = 0;
    }
    return with_axis(x, axis, info);
  }
};
WAVEFUSE_PLUGIN(stage<SetAxis>("set_axis"))

}  // namespace wavefuse::plugins
