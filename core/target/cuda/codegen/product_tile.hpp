// The part of a matrix product that one block takes. See device/contract.cuh.
#pragma once

#include "ir/dtype.hpp"
#include "plan/target.hpp"

namespace wavefuse::core {

struct MatrixProduct {
  std::int64_t batch, rows, columns, terms;
  DType left, right;

  std::int64_t sum_bytes() const { return std::max(size_of(left), size_of(right)); }
  MatrixProduct transposed() const { return {batch, columns, rows, terms, right, left}; }
};

// How a block covers one axis of the result: so many warps, of so many pieces each.
struct Cover {
  std::int64_t warps;
  std::int64_t pieces;
  std::int64_t length;
};

struct ProductTile {
  Cover down, across;
  std::int64_t depth;
  std::int64_t resident;    // blocks on a multiprocessor
  bool by_groups = false;   // see device/warp_groups.cuh
  bool transposed = false;  // it is a tile of the transposed product

  std::int64_t threads() const { return 32 * down.warps * across.warps; }
};

ProductTile choose_tile(const MatrixProduct& product, const Target& target);
std::int64_t count_blocks(const MatrixProduct& product, const ProductTile& tile);
// See Target::products_at_once.
std::int64_t products_at_once(const NodeView& view, const Target& target);

}  // namespace wavefuse::core
