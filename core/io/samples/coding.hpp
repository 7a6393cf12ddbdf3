// Types that a caller's array may have, but a graph's value may not. Stages, and so plugins, never meet them: such an
// array is a buffer of integers, and the kernel that reads or writes it converts.
#pragma once

#include "ir/builder.hpp"

namespace wavefuse::core {

enum class Coding : std::uint8_t { plain, float16, bfloat16, uint64 };

// Of the buffer of any but a plain array.
constexpr DType carrier_of(Coding coding) { return coding == Coding::uint64 ? DType::int64 : DType::uint16; }

// The halves give float32, and uint64 gives float64.
NodeId decoded(Builder& builder, NodeId carrier, Coding coding);
// Not for uint64.
NodeId encoded(Builder& builder, NodeId value, Coding coding);
// A value that has just been rounded to 16 bits goes to a caller in them.
Coding coding_for(const Node& value);

}  // namespace wavefuse::core
