#include "stages/common/shapes.hpp"
#include "stages/common/windows.hpp"

namespace wavefuse::plugins {

struct Window {
  static constexpr auto doc = "Multiply an axis by a window, scipy.signal.get_window.";
  Param<Value> kind{"kind", "hann", "A name, [kaiser, beta] or [tukey, alpha].", window_options(true)};
  Param<int> axis{"axis", -1, "The axis to taper."};
  Param<optional<Axes>> axes{"axes", {}, "Several axes, in place of `axis`."};
  Param<bool> symmetric{"symmetric", false, "Use the symmetric form, for filter design, and not the periodic one."};

  Array operator()(Array x) const {
    const WindowShape shape(kind, "kind");
    for (const int each : one_or_several(x, axis, axes))
      x = x * along(shape.values(x.size(each).value(), symmetric), x, each);
    return x;
  }
};
WAVEFUSE_PLUGIN(stage<Window>("window"))

}  // namespace wavefuse::plugins
