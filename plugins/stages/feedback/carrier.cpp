// The loops that follow a carrier's phase.
#include "loop_filter.hpp"
#include "plugin.hpp"
#include "wavefuse/sdk/recur.hpp"

namespace wavefuse::plugins {
namespace {

struct CarrierLoop {
  LoopFilter filter;
  int order;    // of the PSK, or 1 for a plain carrier
  double rate;  // of the samples

  // In radians. Around each point of the constellation its slope is 1, at any amplitude.
  auto phase_error(auto x, auto y) const {
    if (order == 1) return angle(y);
    const auto across = where(real(y) < 0, -imag(y), imag(y));
    const auto along = where(imag(y) < 0, -real(y), real(y));
    const auto scale = 1 / max(abs(x), 1e-300);
    if (order == 2) return across * scale;
    if (order == 4) return (across - along) * (scale * std::sqrt(0.5));
    const double ratio = std::tan(pi / 8);
    return where(abs(real(y)) >= abs(imag(y)), across - along * ratio, across * ratio - along) *
           (scale * std::cos(pi / 8));
  }

  auto step(auto x, auto& phase, auto& frequency) const {
    const auto y = x * complex(cos(phase), -sin(phase));
    const auto error = phase_error(x, y);
    const auto coasting = phase + frequency;
    phase = where(coasting > pi, coasting - 2 * pi, where(coasting < -pi, coasting + 2 * pi, coasting)) +
            (filter.proportional + filter.integral) * error;
    frequency = frequency + filter.integral * error;
    frequency = where(frequency > pi, frequency - 2 * pi, where(frequency < -pi, frequency + 2 * pi, frequency));
    return std::tuple(y, frequency * (rate / (2 * pi)));
  }
};

std::array<Array, 2> follow_carrier(Array x, int axis, int order, optional<double> bandwidth, double frequency) {
  const double rate = 1 / x.axis(axis).step;
  const CarrierLoop loop{{bandwidth.value_or(rate / 100), rate, "sample rate"}, order, rate};
  if (std::abs(frequency) > rate / 2) {
    fail(text("'frequency' must be within ", rate / 2, " of 0, half the sample rate, but is ", frequency),
         "it is in Hz, or in cycles a sample if the input has no 'rate'", "frequency");
  }
  return recur<Complex>(loop, axis, x, 0.0, 2 * pi * frequency / rate);
}

}  // namespace

struct Pll {
  static constexpr auto doc =
      "Follow a carrier with a phase-locked loop. Gives the input with its carrier removed, and then the carrier's "
      "frequency.";
  Param<double> bandwidth{"bandwidth", required, "The loop's one-sided noise bandwidth, in Hz.", {.primary = true}};
  Param<double> frequency{"frequency", 0.0, "The first guess, in Hz."};
  Param<int> axis{"axis", -1, "The time axis."};

  std::array<Array, 2> operator()(Array x) const { return follow_carrier(x, axis, 1, double{bandwidth}, frequency); }
};

struct Costas {
  static constexpr auto doc =
      "Follow the carrier of PSK symbols with a Costas loop. Gives the input with its carrier removed, and then the "
      "carrier's frequency. The points settle on the real axis for order 2, and else at odd multiples of pi/order.";
  Param<int> order{"order", required, "The points of the constellation: 2, 4 or 8.", {.primary = true}};
  Param<optional<double>> bandwidth{
      "bandwidth", {}, "The loop's one-sided noise bandwidth, in Hz. The default is 1% of the rate."};
  Param<double> frequency{"frequency", 0.0, "The first guess, in Hz."};
  Param<int> axis{"axis", -1, "The time axis."};

  std::array<Array, 2> operator()(Array x) const {
    if (order != 2 && order != 4 && order != 8) fail(text("'order' must be 2, 4 or 8, not ", int{order}), "", "order");
    return follow_carrier(x, axis, order, bandwidth, frequency);
  }
};
WAVEFUSE_PLUGIN(stage<Pll>("pll"), stage<Costas>("costas"))

}  // namespace wavefuse::plugins
