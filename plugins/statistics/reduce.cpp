#include <string>

#include "common/shapes.hpp"

namespace wavefuse::plugins {

struct Reduce {
  static constexpr auto doc = "Combine the elements along some axes.";
  Param<std::string> op{
      "op", required, "How to combine them.", {.primary = true, .choices = {"sum", "mean", "min", "max", "rms"}}};
  Param<Axes> axes{"axes", {-1}, "The axes to remove."};
  Param<bool> keepdims{"keepdims", false, "Keep those axes, with length 1."};

  Array operator()(Array x) const {
    const Array result = with_quantity(combined(x), x.quantity());
    return keepdims ? result : squeeze(result, axes);
  }

  Array combined(Array x) const {
    if (op == "sum") return sum(x, axes);
    if (op == "mean") return mean(x, axes);
    if (op == "rms") return sqrt(mean(abs2(x), axes));
    return op == "min" ? amin(x, axes) : amax(x, axes);
  }
};
WAVEFUSE_PLUGIN(stage<Reduce>("reduce"))

}  // namespace wavefuse::plugins
