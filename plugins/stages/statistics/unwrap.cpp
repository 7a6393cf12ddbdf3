#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Unwrap {
  static constexpr auto doc = "Add multiples of 2*pi to a phase, so that no step exceeds pi.";
  Param<int> axis{"axis", -1, "The axis to unwrap along."};

  Array operator()(Array x) const {
    require_real(x, "unwrap", "take the phase with 'expr: angle(_)'");
    const Array step = where(index(x, axis) > 0, x - delayed(x, axis), 0) / (2 * pi);
    // A step of exactly half a turn keeps its sign, as in NumPy.
    const Array turns = where(step > 0, floor(0.5 - step), -floor(0.5 + step));
    return x + 2 * pi * call("cumsum", {turns}, {{"axis", int{axis}}});
  }
};
WAVEFUSE_PLUGIN(stage<Unwrap>("unwrap"))

}  // namespace wavefuse::plugins
