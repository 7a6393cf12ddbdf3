#include "plugin.hpp"

namespace wavefuse::plugins {

struct Frame {
  static constexpr auto doc = "Cut an axis into (frames, size). Only whole frames are kept.";
  Param<int64_t> size{"size", required, "Samples in a frame.", {.primary = true, .min = 1}};
  Param<optional<int64_t>> hop{"hop", {}, "Samples from one frame to the next. The default is `size`.", {.min = 1}};
  Param<int> axis{"axis", -1, "The axis to cut."};

  Array operator()(Array x) const {
    if (x.size(axis).known() && x.size(axis).value() < size) {
      warn(text("there is not one whole frame of ", size, " samples: ", x.describe()));
    }
    return frame(x, axis, size, hop.value_or(size));
  }
};
WAVEFUSE_PLUGIN(stage<Frame>("frame"))

}  // namespace wavefuse::plugins
