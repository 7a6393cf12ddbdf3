#include "plugin.hpp"

namespace wavefuse::plugins {

struct Roll {
  static constexpr auto doc = "Shift an axis cyclically.";
  Param<int64_t> shift{"shift", required, "Places to move towards the end.", {.primary = true}};
  Param<int> axis{"axis", -1, "The axis to shift."};

  Array operator()(Array x) const { return roll(x, axis, shift); }
};
WAVEFUSE_PLUGIN(stage<Roll>("roll"))

}  // namespace wavefuse::plugins
