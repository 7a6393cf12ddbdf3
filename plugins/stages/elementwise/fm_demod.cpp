#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct FmDemod {
  static constexpr auto doc = "The phase step in radians, angle(x[n] * conj(x[n-1])). The first sample is 0.";
  Param<int> axis{"axis", -1, "The time axis."};

  Array operator()(Array x) const {
    const Array step = angle(x * conj(delayed(x, axis)));
    return where(index(step, axis) > 0, step, 0);
  }
};
WAVEFUSE_PLUGIN(stage<FmDemod>("fm_demod"))

}  // namespace wavefuse::plugins
