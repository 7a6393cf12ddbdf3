// Graphs that several tests use.
#pragma once

#include "ir/named_functions.hpp"
#include "ir/ops/events/pack.hpp"
#include "kernels/harness.hpp"

namespace wavefuse::core::test {

inline NodeId times(Builder& b, NodeId x, NodeId y) { return b.map(WF_MAP_MULTIPLY, {x, y}); }
inline NodeId windowed(Builder& b, NodeId x) { return times(b, x, b.map(WF_MAP_COS, {b.index(x, -1)})); }

// Forward, times a second input, scaled, and back.
inline Graph filter_graph(const Sizes& sizes, const Axes& axes, DType dtype = DType::float32, bool real = false) {
  return graph_of([&](Builder& b) {
    const NodeId spectrum =
        b.fft(b.input(dtype, shape_of(sizes)), real ? FftKind::real_forward : FftKind::forward, axes);
    Shape shape(sizes.size(), 1);
    for (const int axis : axes) shape[axis] = b[spectrum].shape[axis];
    const NodeId filtered = times(b, times(b, spectrum, b.input(complex_type(dtype), shape)), b.scalar(0.37));
    return b.fft(filtered, real ? FftKind::real_inverse : FftKind::inverse, axes, sizes[axes.back()]);
  });
}

// The summed power spectra of overlapping frames of integer I/Q pairs.
inline Graph psd_graph(std::int64_t samples, std::int64_t size, std::int64_t hop, bool detrend) {
  return graph_of([&](Builder& b) {
    const NodeId pairs = b.input(DType::int16, {samples, 2});
    NodeId x = b.reshape(b.map(WF_MAP_COMPLEX, {b.slice(pairs, 1, 0, 1), b.slice(pairs, 1, 1, 1)}), {samples});
    x = b.frame(x, 0, size, hop);
    if (detrend)
      x = b.map(WF_MAP_SUBTRACT, {x, b.map(WF_MAP_DIVIDE, {b.reduce(x, ReduceOp::sum, {1}), b.length(size)})});
    const NodeId power = b.map(WF_MAP_ABS2, {b.fft(windowed(b, x), FftKind::forward, {1})});
    return times(b, b.reduce(power, ReduceOp::sum, {0}), b.scalar(0.1));
  });
}

// The sum of every named function, at values between 0 and 1.
inline Graph functions_graph(DType dtype) {
  return graph_of([&](Builder& b) {
    const NodeId x = b.map(WF_MAP_ABS, {b.input(dtype, {333})});
    NodeId total = x;
    for (const NamedFunction& function : named_functions())
      total = b.map(WF_MAP_ADD, {total, b.map(function.op, std::vector(function.arity, x))});
    return total;
  });
}

inline Graph pack_graph(std::int64_t length, DType keep_type) {
  Graph graph;
  Builder b(graph);
  const std::vector inputs{b.input(keep_type, {length}), b.input(DType::complex64, {length, 3}),
                           b.input(DType::int16, {length})};
  for (const NodeId result : b.results(b.apply(op::Pack{}, inputs))) b.output(result);
  return graph;
}

}  // namespace wavefuse::core::test
