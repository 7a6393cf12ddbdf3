#pragma once

#include <cmath>

#include "plugin.hpp"

namespace wavefuse::plugins {

// The coordinate of a position, which is in the sample `whole`. It counts steps first and scales last, so that the
// coordinate 0 is exact.
inline Array coordinate(const Axis& info, Array whole, Array position) {
  const auto in_steps = [&](double distance) {
    const double steps = distance / info.step;
    return std::abs(steps - std::round(steps)) <= 1e-14 * std::abs(steps) ? std::round(steps) : steps;
  };
  if (info.wrap > 0) position = position - (whole >= info.wrap) * in_steps(info.period);
  return (position + in_steps(info.origin)) * info.step;
}

}  // namespace wavefuse::plugins
