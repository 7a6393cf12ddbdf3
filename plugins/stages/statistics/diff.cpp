#include "plugin.hpp"

namespace wavefuse::plugins {

struct Diff {
  static constexpr auto doc =
      "Each element less the one before it, numpy.diff. Integers become floating, and never wrap.";
  Param<int> n{"n", 1, "How many times to do it.", {.primary = true, .min = 0, .max = 64}};
  Param<int> axis{"axis", -1, "The axis to subtract along."};

  Array operator()(Array x) const {
    for (int round = 0; round < n; ++round) {
      const Extent count = max(x.size(axis) - 1, Extent(0));
      x = slice(x, axis, 1, count) - slice(x, axis, 0, count);
    }
    return x;
  }
};
WAVEFUSE_PLUGIN(stage<Diff>("diff"))

}  // namespace wavefuse::plugins
