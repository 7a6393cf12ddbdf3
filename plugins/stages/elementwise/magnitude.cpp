#include "plugin.hpp"

namespace wavefuse::plugins {

struct Magnitude {
  static constexpr auto doc = "The absolute value, abs(x).";

  Array operator()(Array x) const { return with_quantity(abs(x), Quantity::amplitude); }
};
WAVEFUSE_PLUGIN(stage<Magnitude>("magnitude"))

}  // namespace wavefuse::plugins
