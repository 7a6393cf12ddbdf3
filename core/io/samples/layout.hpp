// Between an array as it is stored and the array that stages see.
#pragma once

#include <string_view>

#include "ir/builder.hpp"
#include "wavefuse/abi/format.h"

namespace wavefuse::core {

// Unscaled, in C order. A length that is not known becomes -1.
wf_layout plain_layout(DType dtype, const Shape& shape);
// Sets the elements' type from a SigMF datatype such as "ci16_le".
void set_datatype(wf_layout& layout, std::string_view datatype);
// Rejects a layout that makes no sense, or whose size overflows.
void check_layout(const wf_layout& layout);

// As users index it. -1 becomes the open length.
Shape logical_shape(const wf_layout& layout);
DType logical_dtype(const wf_layout& layout);
// The stored array as a buffer: axes from slowest to fastest, then one of length 2 for pairs of integers.
DType stored_dtype(const wf_layout& layout);
Shape stored_shape(const wf_layout& layout, const Shape& logical);
std::int64_t bytes_per_value(const wf_layout& layout);
// The bytes in one index of a logical axis. For rank 0, the one value's.
std::int64_t bytes_per_index(const wf_layout& layout, int axis);
// 0 for rank 0.
int slowest_axis(const wf_layout& layout);

NodeId decode(Builder& builder, NodeId stored, const wf_layout& layout);
// The inverse, for a layout in C order.
NodeId encode(Builder& builder, NodeId value, const wf_layout& layout);

}  // namespace wavefuse::core
