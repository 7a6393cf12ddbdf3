#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct Stack {
  static constexpr auto doc = "Join inputs of one shape along a new axis, numpy.stack.";
  Param<int> axis{"axis", 0, "The new axis's place in the result."};

  Array operator()(std::vector<Array> parts) const {
    const Array first = parts.front();
    const int rank = first.rank() + 1;
    if (axis < -rank || axis >= rank)
      fail(text("the result has no axis ", int{axis}, ": ", first.describe()), "", "axis");
    const int place = axis < 0 ? axis + rank : axis;
    for (Array& part : parts) {
      if (part.rank() != first.rank())
        fail(text("'stack' needs inputs of one shape, but ", first.describe(), " and ", part.describe()));
      Shape shape = part.shape();
      shape.insert(shape.begin() + place, 1);
      part = reshape(part, shape);
    }
    return with_axis(concat(parts, place), place, Axis());
  }
};
WAVEFUSE_PLUGIN(stage<Stack>("stack"))

}  // namespace wavefuse::plugins
