#include <string>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct Decibels {
  static constexpr auto doc = "Decibels: 10*log10(x) of a power, or 20*log10(abs(x)) of an amplitude.";
  Param<optional<std::string>> of{
      "of",
      {},
      "What the input measures. The default is amplitude for complex input or a magnitude, else power.",
      {.primary = true, .choices = {"power", "amplitude"}}};
  Param<optional<double>> lowest{"floor", {}, "The lowest result, in dB."};

  Array operator()(Array x) const {
    const bool amplitude = of ? *of == "amplitude" : x.is_complex() || x.quantity() == Quantity::amplitude;
    if (!of && !amplitude && x.quantity() != Quantity::power) {
      warn(x.quantity() == Quantity::decibel
               ? "the input of 'db' is in decibels already: remove this stage, or write 'db: power'"
               : "'db' guesses that its input is a power: write 'db: power' for 10*log10(x), or 'db: amplitude' for "
                 "20*log10(abs(x))");
    }
    const Array level = (amplitude ? 20 : 10) * log10(amplitude || x.is_complex() ? abs(x) : x);
    return with_quantity(lowest ? max(level, *lowest) : level, Quantity::decibel);
  }
};
WAVEFUSE_PLUGIN(stage<Decibels>("db"))

}  // namespace wavefuse::plugins
