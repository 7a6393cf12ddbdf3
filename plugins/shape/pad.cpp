#include "common/plugin.hpp"

namespace wavefuse::plugins {

struct Pad {
  static constexpr auto doc = "Add zeros at the ends of an axis.";
  Param<int64_t> before{"before", 0, "Zeros at the start.", {.min = 0}};
  Param<int64_t> after{"after", 0, "Zeros at the end.", {.min = 0}};
  Param<int> axis{"axis", -1, "The axis to pad."};

  Array operator()(Array x) const { return pad(x, axis, before, after); }
};
WAVEFUSE_PLUGIN(stage<Pad>("pad"))

}  // namespace wavefuse::plugins
