// Turns a kernel into what one tile does: loop nests and transforms over slots of scratch memory.
#pragma once

#include <variant>

#include "plan/plan.hpp"
#include "target/cpu/fft/tile_transform.hpp"
#include "target/cpu/strips/nest.hpp"

namespace wavefuse::core::cpu {

struct SlotTransform {
  TileTransform problem;
  BufferId input;
  BufferId output;
  std::optional<BufferId> work;  // for a VectorFft; without it, FFTW does the transform
};

using TileWork = std::vector<std::variant<Nest, SlotTransform>>;

struct TiledKernel {
  Tiling tiling;
  bool accumulates = false;  // then `body` runs for each tile along the last tiled variable
  TileWork before;
  TileWork body;
  TileWork after;
  int slots = 0;
  std::int64_t slot_bytes = 0;
  int variable_count = 0;
};

TiledKernel lower_kernel(Kernel kernel, const std::vector<Buffer>& buffers);

}  // namespace wavefuse::core::cpu
