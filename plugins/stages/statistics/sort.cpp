#include "plugin.hpp"
#include "wavefuse/sdk/order.hpp"

namespace wavefuse::plugins {

struct Sort {
  static constexpr auto doc = "Sort real values upwards, with NaN last, numpy.sort.";
  Param<int> axis{"axis", -1, "The axis to sort along."};

  Array operator()(Array x) const { return sort(x, axis); }
};
WAVEFUSE_PLUGIN(stage<Sort>("sort"))

}  // namespace wavefuse::plugins
