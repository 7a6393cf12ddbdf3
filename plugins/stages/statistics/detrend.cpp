#include <string>

#include "common/plugin.hpp"

namespace wavefuse::plugins {

struct Detrend {
  static constexpr auto doc = "Subtract the mean, or the least-squares line.";
  Param<std::string> kind{
      "kind", "constant", "What to subtract.", {.primary = true, .choices = {"constant", "linear"}}};
  Param<int> axis{"axis", -1, "The axis to fit along."};

  Array operator()(Array x) const {
    const Array level = x - mean(x, {axis});
    if (kind == "constant") return level;
    const Array n = x.size(axis);
    const Array time = index(x, axis) - (n - 1) / 2;
    const Array spread = max(n * (n * n - 1) / 12, 0.5);  // the sum of time**2, except for one sample
    return level - time * sum(level * (time / spread), {axis});
  }
};
WAVEFUSE_PLUGIN(stage<Detrend>("detrend"))

}  // namespace wavefuse::plugins
