#include "passes/lowering/fft_recipes.hpp"

#include <numbers>
#include <numeric>

#include "ir/ops/twiddle.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

NodeId times(Builder& builder, NodeId a, NodeId b) { return builder.map(WF_MAP_MULTIPLY, {a, b}); }
NodeId conj(Builder& builder, NodeId x) { return builder.map(WF_MAP_CONJ, {x}); }

// With y[k] the mirror image conj(x[m - k]): (x + y) - i exp(-2 pi i k / 2m) (x - y), or its conjugate twin.
NodeId untangle(Builder& builder, NodeId x, NodeId mirror, int axis, std::int64_t half, bool inverse) {
  const std::int64_t count = builder[x].shape[axis].value();
  const NodeId roots = roots_of_unity(builder, x, count, 2 * half);
  const NodeId turned = times(builder, roots, builder.scalar(std::complex<double>(0, -1)));
  const NodeId table = along(builder, inverse ? conj(builder, turned) : turned, x, axis);
  const NodeId odd = times(builder, builder.map(WF_MAP_SUBTRACT, {x, mirror}), table);
  return builder.map(WF_MAP_ADD, {builder.map(WF_MAP_ADD, {x, mirror}), odd});
}

Shape with_axis_split(Shape shape, int axis, std::int64_t outer, std::int64_t inner) {
  shape[axis] = inner;
  shape.insert(shape.begin() + axis, outer);
  return shape;
}

}  // namespace

NodeId twiddles(Builder& builder, NodeId x, std::int64_t rows, std::int64_t columns, std::int64_t n) {
  return builder.add(
      {op::Twiddle{n}, {}, complex_type(builder[x].dtype), {rows, columns}, {plain_axis(), plain_axis()}});
}

NodeId roots_of_unity(Builder& builder, NodeId x, std::int64_t count, std::int64_t n) {
  return builder.reshape(builder.slice(twiddles(builder, x, 2, count, n), 0, 1, 1), {count});
}

NodeId swap_with_next(Builder& builder, NodeId x, int axis) {
  Axes order(builder[x].rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order[axis + 1]);
  return builder.transpose(x, order);
}

NodeId merge_with_next(Builder& builder, NodeId x, int axis) {
  Shape shape = builder[x].shape;
  shape[axis] = shape[axis] * shape[axis + 1];
  shape.erase(shape.begin() + axis + 1);
  return builder.reshape(x, shape);
}

NodeId as_complex_pairs(Builder& builder, NodeId x, int axis) {
  const std::int64_t half = length_of(builder[x], axis) / 2;
  return builder.map(WF_MAP_COMPLEX, {builder.slice(x, axis, 0, half, 2), builder.slice(x, axis, 1, half, 2)});
}

NodeId as_real_samples(Builder& builder, NodeId pairs, int axis) {
  Shape shape = builder[pairs].shape;
  pairs = builder.reshape(pairs, with_axis_split(shape, axis, shape[axis].value(), 1));
  shape[axis] = 2 * shape[axis].value();
  return builder.reshape(
      builder.concat({builder.map(WF_MAP_REAL, {pairs}), builder.map(WF_MAP_IMAG, {pairs})}, axis + 1), shape);
}

NodeId twice_over(Builder& builder, NodeId x, int axis) {
  Shape shape = builder[x].shape;
  const std::int64_t length = shape[axis].value();
  x = builder.reshape(x, with_axis_split(shape, axis, 1, length));
  x = builder.broadcast(x, with_axis_split(shape, axis, 2, length));
  shape[axis] = 2 * length;
  return builder.reshape(x, shape);
}

std::string too_long(std::int64_t points) {
  return "a transform of " + std::to_string(points) + " points does not fit on chip";
}

NodeId along(Builder& builder, NodeId table, NodeId x, int axis) {
  Shape shape = builder[table].shape;
  shape.resize(builder[x].rank() - axis, 1);
  return builder.reshape(table, shape);
}

NodeId real_forward(Builder& builder, NodeId x, int axis, const AxisTransform& transform) {
  const std::int64_t length = length_of(builder[x], axis);
  const std::int64_t half = length / 2;
  if (length % 2 != 0) {
    return builder.slice(transform(builder.cast(x, complex_type(builder[x].dtype)), axis, false), axis, 0, half + 1);
  }
  const NodeId pairs = as_complex_pairs(builder, x, axis);
  // Bin m of a transform of m points is bin 0 again, so lay two periods end to end.
  const NodeId z = twice_over(builder, transform(pairs, axis, false), axis);
  const NodeId mirror = conj(builder, builder.slice(z, axis, half, half + 1, -1));
  const NodeId doubled = untangle(builder, builder.slice(z, axis, 0, half + 1), mirror, axis, half, false);
  return times(builder, doubled, builder.scalar(0.5));
}

NodeId real_inverse(Builder& builder, NodeId x, int axis, std::int64_t length, const AxisTransform& transform) {
  const std::int64_t half = length / 2;
  // The end bins' imaginary parts are ignored, as in NumPy.
  const auto real_at_zero = [&](NodeId bins) {
    const NodeId ones = builder.broadcast(builder.cast(builder.scalar(1.0), real_type(builder[x].dtype)),
                                          {builder[bins].shape[axis] - 1});
    const NodeId mask =
        along(builder, half > 1 ? builder.pad(ones, 0, 1, 0) : builder.iota(builder[bins].shape[axis]), x, axis);
    return builder.map(WF_MAP_WHERE, {mask, bins, builder.map(WF_MAP_REAL, {bins})});
  };
  if (length == 1) return builder.map(WF_MAP_REAL, {x});
  const NodeId mirror = conj(builder, builder.slice(x, axis, half, half, -1));
  if (length % 2 != 0) {
    return builder.map(WF_MAP_REAL, {transform(builder.concat({real_at_zero(x), mirror}, axis), axis, true)});
  }
  const NodeId bins = real_at_zero(builder.slice(x, axis, 0, half));
  const NodeId pairs = transform(untangle(builder, bins, real_at_zero(mirror), axis, half, true), axis, true);
  return as_real_samples(builder, pairs, axis);
}

NodeId bins_in_rows(Builder& builder, NodeId x, int axis, std::int64_t rows) {
  const Shape shape = with_axis_split(builder[x].shape, axis, length_of(builder[x], axis) / rows, rows);
  return swap_with_next(builder, builder.reshape(x, shape), axis);
}

// The twiddles go with the outer pass, because the inner one may hold two transforms.
NodeId forward_in_rows(Builder& builder, NodeId x, int axis, std::int64_t rows, const AxisTransform& transform) {
  const std::int64_t length = length_of(builder[x], axis);
  const NodeId roots = twiddles(builder, x, rows, length / rows, length);
  x = transform(builder.reshape(x, with_axis_split(builder[x].shape, axis, rows, length / rows)), axis, false);
  x = materialize(builder, times(builder, x, along(builder, roots, x, axis)), too_long(length));
  return transform(x, axis + 1, false);
}

NodeId inverse_from_rows(Builder& builder, NodeId x, int axis, const AxisTransform& transform) {
  const std::int64_t rows = length_of(builder[x], axis);
  const std::int64_t length = rows * length_of(builder[x], axis + 1);
  const NodeId roots = twiddles(builder, x, rows, length / rows, length);
  x = materialize(builder, transform(x, axis + 1, true), too_long(length));
  x = transform(times(builder, x, along(builder, conj(builder, roots), x, axis)), axis, true);
  return merge_with_next(builder, x, axis);
}

NodeId four_step(Builder& builder, NodeId x, int axis, bool inverse, std::int64_t outer,
                 const AxisTransform& transform) {
  if (inverse) return inverse_from_rows(builder, bins_in_rows(builder, x, axis, outer), axis, transform);
  return merge_with_next(builder, swap_with_next(builder, forward_in_rows(builder, x, axis, outer, transform), axis),
                         axis);
}

NodeId bluestein(Builder& builder, NodeId x, int axis, bool inverse, std::int64_t padded,
                 const AxisTransform& transform) {
  const std::int64_t length = builder[x].shape[axis].value();
  const NodeId index = builder.iota(length);
  const NodeId square = builder.map(WF_MAP_MODULO, {times(builder, index, index), builder.length(2 * length)});
  const std::complex<double> rate(0, (inverse ? 1 : -1) * std::numbers::pi / static_cast<double>(length));
  const NodeId chirp = builder.map(WF_MAP_EXP, {times(builder, square, builder.scalar(rate))});

  const NodeId tail = builder.slice(chirp, 0, length - 1, length - 1, -1);
  const NodeId response = conj(builder, builder.concat({builder.pad(chirp, 0, 0, padded - 2 * length + 1), tail}, 0));
  const NodeId spectrum = builder.map(WF_MAP_DIVIDE, {transform(response, 0, false), builder.length(padded)});

  const NodeId weights = along(builder, builder.cast(chirp, builder[x].dtype), x, axis);
  NodeId y = transform(builder.pad(times(builder, x, weights), axis, 0, padded - length), axis, false);
  y = transform(times(builder, y, along(builder, builder.cast(spectrum, builder[x].dtype), x, axis)), axis, true);
  return times(builder, builder.slice(y, axis, 0, length), weights);
}

}  // namespace wavefuse::core
