#include "stages/statistics/exact_sums.hpp"

namespace wavefuse::plugins {

struct Cumsum {
  static constexpr auto doc = "The running sum, accumulated in float64.";
  Param<int> axis{"axis", -1, "The axis to sum along."};

  Array operator()(Array x) const {
    warn_if_sum_rounds(x, {axis});
    return scan(x, axis, {{1, 0, 0, 1, -1, 0}});
  }
};
WAVEFUSE_PLUGIN(stage<Cumsum>("cumsum"))

}  // namespace wavefuse::plugins
