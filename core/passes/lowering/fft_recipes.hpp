// Ways to write one transform in terms of others. Each takes the function that lowers those.
#pragma once

#include <functional>

#include "ir/builder.hpp"
#include "plan/target.hpp"

namespace wavefuse::core {

// A complex transform along one axis.
using AxisTransform = std::function<NodeId(NodeId x, int axis, bool inverse)>;

// An even length takes a complex transform of half as many points.
NodeId real_forward(Builder& builder, NodeId x, int axis, const AxisTransform& transform);
NodeId real_inverse(Builder& builder, NodeId x, int axis, std::int64_t length, const AxisTransform& transform);

// Two passes, of `outer` points and of the rest. An inverse mirrors a forward transform, so that when one follows the
// other their inner passes fuse and the reordering between them cancels.
NodeId four_step(Builder& builder, NodeId x, int axis, bool inverse, std::int64_t outer,
                 const AxisTransform& transform);
// Its parts. Between them, bin k lies at row k % rows and column k / rows of two axes.
NodeId forward_in_rows(Builder& builder, NodeId x, int axis, std::int64_t rows, const AxisTransform& transform);
NodeId inverse_from_rows(Builder& builder, NodeId x, int axis, const AxisTransform& transform);
NodeId bins_in_rows(Builder& builder, NodeId x, int axis, std::int64_t rows);

// Any length, as a convolution of `padded` points, which is at least twice the length less one.
NodeId bluestein(Builder& builder, NodeId x, int axis, bool inverse, std::int64_t padded,
                 const AxisTransform& transform);

// Calls of cuFFT or FFTW, within the rules of LibraryFft.
NodeId library_transform(Builder& builder, NodeId x, FftKind kind, Axes axes, std::int64_t real_length,
                         const Target& target);

// In x's precision: exp(-2 pi i * row * column / n), and its second row.
NodeId twiddles(Builder& builder, NodeId x, std::int64_t rows, std::int64_t columns, std::int64_t n);
NodeId roots_of_unity(Builder& builder, NodeId x, std::int64_t count, std::int64_t n);
// Each two real samples as one complex value, and back.
NodeId as_complex_pairs(Builder& builder, NodeId x, int axis);
NodeId as_real_samples(Builder& builder, NodeId pairs, int axis);
NodeId swap_with_next(Builder& builder, NodeId x, int axis);
NodeId merge_with_next(Builder& builder, NodeId x, int axis);
// Two periods of an axis, end to end.
NodeId twice_over(Builder& builder, NodeId x, int axis);
// Why a transform is stored between two passes.
std::string too_long(std::int64_t points);

// A table of one or more axes, reshaped so that they fall on x's from `axis` on.
NodeId along(Builder& builder, NodeId table, NodeId x, int axis);

}  // namespace wavefuse::core
