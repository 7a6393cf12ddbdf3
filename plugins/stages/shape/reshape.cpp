#include "plugin.hpp"

namespace wavefuse::plugins {

struct Reshape {
  static constexpr auto doc = "Give the same elements, in C order, another shape.";
  Param<Sizes> shape{
      "shape", required, "The new lengths. One may be -1, for whatever is left.", {.primary = true, .min = -1}};

  Array operator()(Array x) const { return reshape(x, Shape(shape.begin(), shape.end())); }
};
WAVEFUSE_PLUGIN(stage<Reshape>("reshape"))

}  // namespace wavefuse::plugins
