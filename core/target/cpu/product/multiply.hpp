// The product of two blocks that lie in scratch memory.
#pragma once

#include "target/cpu/strips/blocks.hpp"

namespace wavefuse::core::cpu {

// A few rows of the left factor meet a cache line of the right one's columns in registers.
inline constexpr std::int64_t rows_at_once = 6;  // times two vectors, which leaves four of sixteen registers
inline constexpr std::int64_t panel_bytes = 64;

// All counts and strides are in real numbers, so each part of a complex factor is a row or a column.
struct BlockProduct {
  const std::byte* left;
  Strides left_strides;  // from row to row, or from one pair of parts to the next, and from term to term
  const std::byte* right;
  std::byte* sums;     // with room for whole groups of rows
  std::int64_t pitch;  // of the right factor's terms and of the sums' rows: whole panels
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t terms;
  bool adds;  // to the sums that are there
};
using ProductLoop = void (*)(BlockProduct product);

// By the left factor's dtype. If that is complex, so is the right one's.
ProductLoop product_loop(DType left);

}  // namespace wavefuse::core::cpu
