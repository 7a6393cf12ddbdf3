#include "plugin.hpp"
#include "wavefuse/sdk/recur.hpp"

namespace wavefuse::plugins {
namespace {

struct HeldExtreme {
  bool largest;
  double decay;

  auto step(auto x, auto& held) const {
    if (decay < 1) held = where(isfinite(held), decay * held + (1 - decay) * x, held);
    return held = largest ? max(x, held) : min(x, held);
  }
};

struct HeldMean {
  double decay;

  auto step(auto x, auto& total, auto& weight) const {
    total = total * decay + x;
    weight = weight * decay + 1;
    return total / weight;
  }
};

}  // namespace

struct Hold {
  static constexpr auto doc = "The running largest, smallest or mean value, as on a spectrum analyser.";
  Param<std::string> op{"op", required, "What to hold.", {.primary = true, .choices = {"max", "min", "mean"}}};
  Param<double> decay{
      "decay",
      1.0,
      "The share of a held value's distance from the present one that is left after each step. For a mean, the same "
      "share of each earlier value's weight.",
      {.min = 0, .max = 1}};
  Param<int> axis{"axis", -1, "The axis to run along. For the frames of a spectrogram, that is their axis."};

  Array operator()(Array x) const {
    const Array held = op == "mean"
                           ? recur(HeldMean{decay}, axis, x, Alike{}, 0.0)
                           : recur<Real>(HeldExtreme{op == "max", decay}, axis, x, op == "max" ? -HUGE_VAL : HUGE_VAL);
    return with_quantity(held, x.quantity());
  }
};
WAVEFUSE_PLUGIN(stage<Hold>("hold"))

}  // namespace wavefuse::plugins
