#include "loop_filter.hpp"
#include "plugin.hpp"
#include "wavefuse/sdk/recur.hpp"

namespace wavefuse::plugins {
namespace {

// The cubic through four samples, at `place` after the second.
[[gnu::always_inline]] inline auto cubic_at(auto a, auto b, auto c, auto d, auto place) {
  const auto outer = place * (place - 1);
  const auto inner = (place + 1) * (place - 2);
  return (d * (place + 1) - a * (place - 2)) * (outer * (1.0 / 6)) + (b * (place - 1) - c * place) * (inner * 0.5);
}

// It sees the signal twice, the second time about half a symbol late, and keeps three samples of each.
struct SymbolClock {
  static constexpr double largest_drift = 0.05;
  static constexpr double power_symbols = 32;

  LoopFilter filter;
  double period;     // in samples
  double half_rest;  // half of that, less the second input's delay

  // `wait` counts samples from x1 to the next symbol.
  auto step(auto x3, auto late3, auto& x0, auto& x1, auto& x2, auto& late0, auto& late1, auto& late2, auto& before,
            auto& wait, auto& drift, auto& power) const {
    const auto due = wait < 1;
    const auto symbol = cubic_at(x0, x1, x2, x3, wait);
    const auto between = cubic_at(late0, late1, late2, late3, wait - half_rest);
    const auto gardner = real(conj(between) * (before - symbol)) * (1 / power);
    // Silence, or a sample that is not finite, leaves the clock running as it was.
    const auto error = where(abs(gardner) < HUGE_VAL, clip(gardner, -1, 1), 0);
    drift = where(due, clip(drift + filter.integral * error, -largest_drift, largest_drift), drift);
    wait = where(due, wait - 1 + period * (1 + drift + filter.proportional * error), wait - 1);
    power = where(due && abs2(symbol) < HUGE_VAL, power + (abs2(symbol) - power) * (1 / power_symbols), power);
    before = where(due, symbol, before);
    std::tie(x0, x1, x2, late0, late1, late2) = std::tuple(x1, x2, x3, late1, late2, late3);
    return std::tuple(before, due);
  }
};

}  // namespace

struct SymbolSync {
  static constexpr auto doc =
      "Recover the symbol clock of a 1-D signal with Gardner's detector, and give one interpolated sample a symbol. "
      "Put the matched filter first. The clock may be off by up to 5%.";
  Param<double> symbol_rate{"symbol_rate", required, "In Hz. At most half the sample rate.", {.primary = true}};
  Param<optional<double>> bandwidth{
      "bandwidth", {}, "The loop's one-sided noise bandwidth, in Hz. The default is 0.5% of the symbol rate."};

  Array operator()(Array x) const {
    if (x.rank() != 1) fail(text("it follows one signal, but ", x.describe()), "take one channel with 'slice'");
    const Axis time = x.axis(0);
    const double period = 1 / (symbol_rate * time.step);
    if (!(period >= 2 - 1e-9 && period <= 1e6)) {
      fail(text("it needs from 2 to a million samples a symbol, but has ", period),
           "'symbol_rate' is in Hz, or in symbols a sample if the input has no 'rate'", "symbol_rate");
    }
    const int64_t delay = std::llround(period / 2);
    const SymbolClock clock{{bandwidth.value_or(symbol_rate / 200), symbol_rate, "symbol rate"},
                            period,
                            period / 2 - static_cast<double>(delay)};
    const Array late = slice(pad(x, 0, delay, 0), 0, 0, x.size(0));
    const Alike zero;
    const auto [symbols, due] =
        recur(clock, 0, std::tuple(x, late), zero, zero, zero, zero, zero, zero, zero, 2.0, 0.0, 0.0);
    Axis nominal = time;
    nominal.step = 1 / symbol_rate;
    return with_axis(compact(symbols, due), 0, nominal);
  }
};
WAVEFUSE_PLUGIN(stage<SymbolSync>("symbol_sync"))

}  // namespace wavefuse::plugins
