// Continuing an array beyond its ends.
#pragma once

#include <string>
#include <vector>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

// As numpy.pad's modes. `odd` is reflect with the values mirrored about the end's value too.
enum class Edge : std::uint8_t { edge, reflect, symmetric, wrap, odd };

inline Array surrounded(Array head, Array x, Array tail, int axis) {
  const Axis info = pad(x, axis, head.size(axis), 0).axis(axis);
  return joined({head, x, tail}, axis, info);
}

inline Array repeated(Array x, Array like, int axis, int64_t count) {
  Shape shape = like.shape();
  shape[like.resolve(axis)] = count;
  return broadcast(x, shape);
}

inline Array padded_with(Array x, int axis, int64_t before, int64_t after, std::complex<double> value) {
  if (value == 0.0) return pad(x, axis, before, after);
  const Array fill = cast(value.imag() == 0 ? Array(value.real()) : Array(value), x.dtype());
  if (x.dtype() == DType::int64)
    return surrounded(repeated(fill, x, axis, before), x, repeated(fill, x, axis, after), axis);
  // Unlike a join, a mask needs no known length, but it takes int64 through float64.
  const Array inside = pad(along(broadcast(1, {x.size(axis)}), x, axis), axis, before, after);
  return with_quantity(cast(where(inside, pad(x, axis, before, after), fill), x.dtype()), x.quantity());
}

// For margins that are longer than the array, whose images then repeat.
inline Array extended_far(Array x, int axis, int64_t before, int64_t after, Edge mode) {
  const int64_t n = x.size(axis).value();
  const int64_t period = mode == Edge::wrap ? n : mode == Edge::symmetric ? 2 * n : std::max<int64_t>(2 * n - 2, 1);
  const Array place = (positions(before + n + after) - before) % period;
  const Array mirrored = min(place, period - (mode == Edge::symmetric ? 1 : 0) - place);
  return with_axis(gather(x, mode == Edge::wrap ? place : mirrored, axis), axis, pad(x, axis, before, 0).axis(axis));
}

// An odd extension must be shorter than the array.
inline Array extended(Array x, int axis, int64_t before, int64_t after, Edge mode) {
  if (before == 0 && after == 0) return x;
  const Extent n = x.size(axis);
  const int64_t skip = mode == Edge::reflect || mode == Edge::odd ? 1 : 0;
  if (n.known() && n.value() == 0) fail(text("there are no values to continue: ", x.describe()));
  if (mode != Edge::edge && n.known() && std::max(before, after) + skip > n.value())
    return extended_far(x, axis, before, after, mode);

  const auto margin = [&](int64_t count, bool at_start) {
    if (count == 0) return slice(x, axis, 0, 0);
    const Array end = slice(x, axis, at_start ? Extent(0) : n - 1, 1);
    if (mode == Edge::edge) return repeated(end, x, axis, count);
    const Array near = slice(x, axis, at_start != (mode == Edge::wrap) ? Extent(skip) : n - count - skip, count);
    if (mode == Edge::wrap) return near;
    return mode == Edge::odd ? 2 * end - reversed(near, axis) : reversed(near, axis);
  };
  return surrounded(margin(before, true), x, margin(after, false), axis);
}

}  // namespace wavefuse::plugins
