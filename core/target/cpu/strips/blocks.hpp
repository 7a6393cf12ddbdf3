// Loops that move two-dimensional blocks of elements between memory and the interpreter's registers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/graph.hpp"

namespace wavefuse::core::cpu {

// In elements.
struct Strides {
  std::int64_t row = 0;
  std::int64_t column = 0;
};

struct Move {
  std::byte* to;
  Strides to_strides;
  const std::byte* from;
  Strides from_strides;
  int rows;
  int columns;
};

using MoveLoop = void (*)(Move move);

// These move elements of one dtype.
struct Mover {
  explicit Mover(DType dtype);

  MoveLoop copy;
  void (*gather)(std::byte* to, const std::byte* from, const std::int64_t* offsets, int count);
  // These two write only where the mask is set.
  void (*scatter)(std::byte* to, const std::int64_t* offsets, const std::byte* from, const bool* mask, int count);
  void (*blend)(std::byte* to, const std::byte* from, const bool* mask, int count);
};

// Writes first + i * step.
using CountingLoop = void (*)(double* out, double first, double step, int count);
CountingLoop counting_loop();

// Copies without reading the destination into the cache first, which saves up to half of a large result's traffic.
// Other threads see the data only after `finish_streaming`.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes);
void finish_streaming();

// Folds floating values, whose column stride is 1, into double-precision totals, in an order that only the block's
// shape decides. A total's strides may be zero.
MoveLoop fold_loop(ReduceOp op, DType from);

}  // namespace wavefuse::core::cpu
