// Small rearrangements that several stages need.
#pragma once

#include <numeric>
#include <vector>

#include "common/plugin.hpp"

namespace wavefuse::plugins {

inline Axes all_axes(Array x) {
  Axes axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// Removes axes of length 1.
inline Array squeeze(Array x, const Axes& axes) {
  std::vector<bool> removed(x.rank());
  for (const int axis : x.resolve(axes)) removed[axis] = true;
  Shape shape;
  for (const int axis : all_axes(x)) {
    if (!removed[axis]) shape.push_back(x.size(axis));
  }
  return reshape(x, shape);
}

// Replaces `count` axes from `axis` on with others.
inline Array regroup(Array x, int axis, int count, const Shape& with) {
  Shape shape = x.shape();
  const auto first = shape.begin() + x.resolve(axis);
  shape.insert(shape.erase(first, first + count), with.begin(), with.end());
  return reshape(x, shape);
}

// A 1-D array, turned to broadcast along an axis of `like`.
inline Array along(Array row, Array like, int axis) {
  Shape shape(like.rank(), 1);
  shape[like.resolve(axis)] = row.size(0);
  return reshape(row, shape);
}

// Crops an axis, or pads its end with zeros.
inline Array resize(Array x, int axis, int64_t length) {
  const int64_t have = x.size(axis).value();
  if (have == length) return x;
  return have > length ? slice(x, axis, 0, length) : pad(x, axis, 0, length - have);
}

// Element n is x[n - 1], and the first is 0.
inline Array delayed(Array x, int axis) {
  return with_axis(slice(pad(x, axis, 1, 0), axis, 0, x.size(axis)), axis, x.axis(axis));
}

inline Extent ceil_div(Extent a, int64_t b) { return (a + (b - 1)) / b; }

inline void require_real(Array x, const char* stage, const char* hint) {
  if (x.is_complex()) fail(text("'", stage, "' needs real input, but ", x.describe()), hint);
}

}  // namespace wavefuse::plugins
