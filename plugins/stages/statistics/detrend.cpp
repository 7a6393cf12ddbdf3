#include <string>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Detrend {
  static constexpr auto doc = "Subtract the mean, or the least-squares line or plane.";
  Param<std::string> kind{
      "kind", "constant", "What to subtract.", {.primary = true, .choices = {"constant", "linear"}}};
  Param<int> axis{"axis", -1, "The axis to fit along."};
  Param<optional<Axes>> axes{"axes", {}, "Several axes to fit along together, in place of `axis`."};

  Array operator()(Array x) const {
    const Axes over = one_or_several(x, axis, axes);
    const Array level = x - mean(x, over);
    if (kind == "constant") return level;
    // On a full grid the slopes do not depend on each other.
    Array result = level;
    for (const int each : over) {
      const Array n = x.size(each);
      const Array time = index(x, each) - (n - 1) / 2;
      Array spread = max(n * (n * n - 1) / 12, 0.5);  // the sum of time**2, except for one sample
      for (const int other : over) spread = other == each ? spread : spread * x.size(other);
      result = result - time * sum(level * (time / spread), over);
    }
    return result;
  }
};
WAVEFUSE_PLUGIN(stage<Detrend>("detrend"))

}  // namespace wavefuse::plugins
