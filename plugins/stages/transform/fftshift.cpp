#include "stages/transform/transform.hpp"

namespace wavefuse::plugins {

struct Shift {
  Param<optional<Axes>> axes{
      "axes", {}, "The axes to shift. The default is the two-sided frequency axes.", {.primary = true}};

  Array apply(Array x, bool to_middle) const {
    for (const int axis : spectrum_axes(x, axes, to_middle ? "fftshift" : "ifftshift")) {
      Axis info = x.axis(axis);
      if (!axes && info.one_sided != 0) continue;
      const int64_t half = x.size(axis).value() / 2;
      x = roll(x, axis, to_middle ? half : -half);
      // Frequencies follow the roll by themselves. Any other axis is centred by fftshift, until ifftshift undoes that.
      const double centred = -info.step * static_cast<double>(half);
      if (info.frequency == 0 && (to_middle || info.origin == centred)) {
        info.origin = to_middle ? centred : 0;
        x = with_axis(x, axis, info);
      }
    }
    return x;
  }
};

struct FftShift : Shift {
  static constexpr auto doc = "Move coordinate 0 to the middle, index n//2.";

  Array operator()(Array x) const { return apply(x, true); }
};

struct IfftShift : Shift {
  static constexpr auto doc = "Undo `fftshift`.";

  Array operator()(Array x) const { return apply(x, false); }
};
WAVEFUSE_PLUGIN(stage<FftShift>("fftshift"), stage<IfftShift>("ifftshift"))

}  // namespace wavefuse::plugins
