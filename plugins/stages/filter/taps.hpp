// Taps that a config lists.
#pragma once

#include <algorithm>
#include <complex>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

inline Array listed_taps(const std::vector<std::complex<double>>& taps, const char* name) {
  if (taps.empty()) fail(text("'", name, "' is empty"), "", name);
  const bool is_real = std::all_of(taps.begin(), taps.end(), [](auto tap) { return tap.imag() == 0; });
  return is_real ? real(constant(taps)) : constant(taps);
}

}  // namespace wavefuse::plugins
