#include <algorithm>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Transpose {
  static constexpr auto doc = "Reorder the axes.";
  Param<optional<Axes>> axes{
      "axes", {}, "The input's axes in their new order. The default reverses them.", {.primary = true}};

  Array operator()(Array x) const {
    Axes reversed = all_axes(x);
    std::reverse(reversed.begin(), reversed.end());
    return transpose(x, axes.value_or(reversed));
  }
};
WAVEFUSE_PLUGIN(stage<Transpose>("transpose"))

}  // namespace wavefuse::plugins
