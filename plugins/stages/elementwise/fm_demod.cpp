#include "common/shapes.hpp"

namespace wavefuse::plugins {

struct FmDemod {
  static constexpr auto doc = "The phase step in radians, angle(x[n] * conj(x[n-1])). The first sample is 0.";
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const { return where(index(x, axis) > 0, angle(x * conj(delayed(x, axis))), 0); }
};
WAVEFUSE_PLUGIN(stage<FmDemod>("fm_demod"))

}  // namespace wavefuse::plugins
