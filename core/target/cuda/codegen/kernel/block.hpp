#pragma once

#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/codegen/kernel/chain.hpp"
#include "target/cuda/codegen/kernel/mirror_pairs.hpp"

namespace wavefuse::core {

// Where a phase's result lies in shared memory, in C order within a row.
struct Result {
  std::int64_t offset = 0;  // in bytes
  std::int64_t row_stride = 0;
  std::int64_t point_stride = 1;
};

// How a reduction's terms are shared out.
struct Team {
  std::int64_t lanes = 1;  // threads for each result
  bool adjacent = false;   // they are neighbours, because the terms are
};

// One thread block's share of a kernel.
struct Block {
  Kernel kernel;  // with its batch loops ordered
  Neighbours neighbours = Neighbours::apart;
  int rows = 1;
  int threads = 32;
  int resident = 1;                        // blocks to a multiprocessor
  int most_resident = 1;                   // that leave a thread enough registers
  std::multimap<int, TileUpdate> updates;  // by the phase that they precede
  std::vector<Chain> chains;
  std::vector<Result> results;  // by phase. A chain works in its first phase's.
  std::vector<Team> teams;      // by phase
  std::int64_t scratch_offset = 0;
  std::int64_t shared_bytes = 0;
};

Block shape_block(const Plan& plan, const Kernel& kernel, const Tuning& tuning);
// Whether its first phase's main load should be asked for ahead of time, by an earlier block.
bool gains_from_prefetch(const Plan& plan, const Block& block);

}  // namespace wavefuse::core
