// Cuts a fused matrix product into tiles. Two nests compute a tile's factors into slots, and a third finishes its sums.
#pragma once

#include "plan/plan.hpp"
#include "target/cpu/strips/blocks.hpp"
#include "target/cpu/strips/nest.hpp"
#include "target/cpu/strips/strip.hpp"

namespace wavefuse::core::cpu {

// One of a product's four loops. Where it stands for several axes, a tile takes the inner ones whole, which keeps its
// indices linear.
struct ProductAxis {
  TiledVariable outer;
  Variable inner;

  std::int64_t tile_size() const { return outer.step.extent * inner.extent; }
  std::int64_t size_in(const Frame& frame) const {
    return std::min(tile_size(), outer.extent * inner.extent - frame.at[outer.number.id] * tile_size());
  }
};

// A tile's matrices, one after another in a slot. Strides are in elements.
struct SlotMatrices {
  Nest nest;  // that fills the slot, or reads it
  Tiling tiling;
  BufferId slot = 0;
  DType dtype = DType::float32;
  Strides strides;
  std::int64_t matrix_stride = 0;
};

// Either of the step's arguments may be the left factor, whose rows are those of the sums.
struct TiledProduct {
  ProductAxis batch;
  ProductAxis rows;
  ProductAxis columns;
  ProductAxis terms;
  SlotMatrices left;   // rows by terms
  SlotMatrices right;  // terms by columns
  SlotMatrices sums;   // rows by columns, with the right factor's strides
  std::int64_t slot_bytes = 0;
  int variable_count = 0;
};

TiledProduct tile_product(const FusedStep& step, const std::vector<Buffer>& buffers);

}  // namespace wavefuse::core::cpu
