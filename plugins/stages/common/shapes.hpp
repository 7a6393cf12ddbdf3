// Small rearrangements that several stages need.
#pragma once

#include <numeric>
#include <vector>

#include "plugin.hpp"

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

// Adds leading axes of length 1.
inline Array with_rank(Array x, int rank) {
  Shape shape = x.shape();
  shape.insert(shape.begin(), rank - x.rank(), 1);
  return rank == x.rank() ? x : reshape(x, shape);
}

// 0, 1, 2 and so on.
inline Array positions(int64_t count) { return index(broadcast(0, {count}), 0); }

// The coordinates stay as they were.
inline Array reversed(Array x, int axis) {
  return with_axis(slice(x, axis, x.size(axis) - 1, x.size(axis), -1), axis, x.axis(axis));
}

// Concatenates parts whatever their own coordinates, and gives the result these.
inline Array joined(std::vector<Array> parts, int axis, const Axis& info) {
  for (Array& part : parts) part = with_axis(part, axis, info);
  return with_axis(concat(parts, axis), axis, info);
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

inline DType computing_type(Array x) { return x.is_complex() ? complex_type(x.dtype()) : real_type(x.dtype()); }
inline Array widened(Array x) { return cast(x, x.is_complex() ? DType::complex128 : DType::float64); }

// For a stage that has `axis`, which is -1 by default, and `axes`.
inline Axes one_or_several(Array x, int axis, const optional<Axes>& axes) {
  if (axes && axis != -1) fail("give 'axis' or 'axes', not both", "", "axes");
  return x.resolve(axes.value_or(Axes{axis}));
}

// For a parameter that has one number, or one for each of some axes.
inline int64_t one_for_each(const Sizes& numbers, const Axes& axes, std::size_t position, const char* name) {
  if (numbers.size() != 1 && numbers.size() != axes.size()) {
    fail(text("'", name, "' needs one number, or one for each of the ", axes.size(), " axes"), "", name);
  }
  return numbers[numbers.size() == 1 ? 0 : position];
}

inline void require_real(Array x, const char* stage, const char* hint) {
  if (x.is_complex()) fail(text("'", stage, "' needs real input, but ", x.describe()), hint);
}

}  // namespace wavefuse::plugins
