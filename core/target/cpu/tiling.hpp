#pragma once

#include "target/cpu/strips/nest.hpp"

namespace wavefuse::core::cpu {

// What the passes may put in one batch row.
inline constexpr std::int64_t max_tile_bytes = std::int64_t{2} << 20;

// Chooses how many batch rows a tile holds, and rewrites the kernel in the tiling's variables. An accumulation's serial
// variable comes last. The thread count plays no part, so that it cannot change a result.
Tiling tile_batch(Kernel& kernel, int& next_id);

// A number above those of all the kernel's variables.
int first_free_id(const Kernel& kernel);

}  // namespace wavefuse::core::cpu
