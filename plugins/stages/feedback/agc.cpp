#include "plugin.hpp"
#include "wavefuse/sdk/recur.hpp"

namespace wavefuse::plugins {

struct Agc {
  static constexpr auto doc = "Automatic gain control: y = x * gain, and then gain += rate * (reference - abs(y)).";
  Param<double> rate{"rate", 1e-4, "How fast the gain follows.", {.primary = true, .min = 0}};
  Param<double> reference{"reference", 1.0, "The magnitude to aim for.", {.min = 0}};
  Param<double> first_gain{"gain", 1.0, "The first gain."};
  Param<optional<double>> max_gain{"max_gain", {}, "A limit on the gain.", {.min = 0}};
  Param<int> axis{"axis", -1, "The time axis."};

  // The sample's magnitude does not wait for the gain, as that of the result would.
  auto step(auto x, auto& gain) const {
    const auto y = x * gain;
    gain = (gain + rate * reference) - (rate * abs(x)) * abs(gain);
    if (max_gain) gain = min(gain, *max_gain);
    return y;
  }

  Array operator()(Array x) const { return recur(*this, axis, x, first_gain); }
};
WAVEFUSE_PLUGIN(stage<Agc>("agc"))

}  // namespace wavefuse::plugins
