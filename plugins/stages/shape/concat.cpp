#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct Concat {
  static constexpr auto doc = "Join several inputs along an axis.";
  Param<int> axis{"axis", -1, "The axis to join along."};

  Array operator()(const std::vector<Array>& parts) const { return concat(parts, axis); }
};
WAVEFUSE_PLUGIN(stage<Concat>("concat"))

}  // namespace wavefuse::plugins
