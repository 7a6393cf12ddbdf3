#include "plugin.hpp"
#include "wavefuse/sdk/recur.hpp"

namespace wavefuse::plugins {

struct Lms {
  static constexpr auto doc =
      "Adapt a filter so that the first input, the reference, becomes the second. Gives the error, which is the second "
      "input less the filter's output, and then that output.";
  Param<int> taps{"taps", required, "The filter's length.", {.primary = true, .min = 1, .max = 16384}};
  Param<double> mu{"mu", 0.1, "The step size. A normalized filter is stable below 2.", {.min = 0}};
  Param<bool> normalized{"normalized", true,
                         "Divide each step by the energy of the samples in the filter, plus 1e-12."};
  Param<int> axis{"axis", -1, "The time axis."};

  auto step(Array recent, Array wanted, Array& weights) const {
    const Array output = sum(weights * recent, {0});
    const Array error = wanted - output;
    const Array size = normalized ? mu / (sum(abs2(recent), {0}) + 1e-12) : Array(mu);
    weights = weights + conj(recent) * (error * size);
    return std::tuple(error, output);
  }

  std::array<Array, 2> operator()(Array reference, Array wanted) const {
    return recur(*this, axis, std::tuple(Recent{reference, taps}, wanted), Weights{taps});
  }
};
WAVEFUSE_PLUGIN(stage<Lms>("lms"))

}  // namespace wavefuse::plugins
