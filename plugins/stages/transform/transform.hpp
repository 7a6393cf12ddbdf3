// What the transforms and the shifts share: default axes, lengths and norms.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

// In the order of the WF_NORM_ constants.
inline constexpr std::array<const char*, 4> norm_names{"none", "backward", "ortho", "forward"};

inline ParamOptions norm_options() { return {.choices = {norm_names.begin(), norm_names.end()}}; }

inline int norm_named(const std::string& name) {
  return static_cast<int>(std::find(norm_names.begin(), norm_names.end(), name) - norm_names.begin());
}

// What a norm divides a transform of `length` points by.
inline double norm_divisor(int norm, bool inverse, int64_t length) {
  const auto points = static_cast<double>(length);
  if (norm == WF_NORM_ORTHO) return std::sqrt(points);
  return norm == (inverse ? WF_NORM_BACKWARD : WF_NORM_FORWARD) ? points : 1;
}

inline Array divided(Array x, double divisor) { return divisor == 1 ? x : x * (1 / divisor); }

inline Axes frequency_axes(Array x) {
  Axes axes = all_axes(x);
  std::erase_if(axes, [&](int axis) { return x.axis(axis).frequency == 0; });
  return axes;
}

// The axes that an inverse or a shift works on.
inline Axes spectrum_axes(Array x, const optional<Axes>& given, const char* stage) {
  if (given) return x.resolve(*given);
  Axes axes = frequency_axes(x);
  if (!axes.empty()) return axes;
  if (x.rank() > 1) {
    fail(text("'", stage, "' needs 'axes': ", x.describe(), ", and has no frequency axis"),
         text("write '", stage, ": {axes: [-1]}' for the last axis, or list them all"));
  }
  return {x.resolve(-1)};
}

inline void check_lengths(const optional<Sizes>& n, const Axes& axes) {
  if (axes.empty()) fail("a transform needs at least one axis", "", "axes");
  if (n && n->size() != axes.size()) {
    fail(text("'n' needs one length for each axis: ", axes.size(), ", not ", n->size()), "", "n");
  }
}

// Pads or crops to a length that the config asked for.
inline Array resized_as_asked(Array x, int axis, int64_t length) {
  if (x.size(axis).value() > length) {
    warn(text("'n' crops axis ", axis, " from ", x.size(axis).value(), " to ", length, " samples"));
  }
  return resize(x, axis, length);
}

}  // namespace wavefuse::plugins
