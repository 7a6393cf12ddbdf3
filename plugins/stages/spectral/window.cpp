#include "common/shapes.hpp"
#include "common/windows.hpp"

namespace wavefuse::plugins {

struct Window {
  static constexpr auto doc = "Multiply an axis by a window, scipy.signal.get_window.";
  Param<Value> kind{"kind", "hann", "A name, [kaiser, beta] or [tukey, alpha].", window_options(true)};
  Param<int> axis{"axis", -1, "The axis to taper."};
  Param<bool> symmetric{"symmetric", false, "Use the symmetric form, for filter design, and not the periodic one."};

  Array operator()(Array x) const {
    return x * along(constant(WindowShape(kind, "kind").values(x.size(axis).value(), symmetric)), x, axis);
  }
};
WAVEFUSE_PLUGIN(stage<Window>("window"))

}  // namespace wavefuse::plugins
