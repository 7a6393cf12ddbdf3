#include "plugin.hpp"

namespace wavefuse::plugins {

struct Power {
  static constexpr auto doc = "The squared magnitude, abs(x)**2.";

  Array operator()(Array x) const { return with_quantity(abs2(x), Quantity::power); }
};
WAVEFUSE_PLUGIN(stage<Power>("power"))

}  // namespace wavefuse::plugins
