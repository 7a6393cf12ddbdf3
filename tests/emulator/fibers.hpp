#pragma once

#include <functional>

namespace wavefuse::emulator {

// Keep in step with prelude.cuh.
enum class Barrier { block, team, warp };  // NOLINT(performance-enum-size)
struct Position {
  unsigned thread;
  unsigned block;
  unsigned block_size;
  unsigned grid_size;
  void (*barrier)(Barrier);
};

// Runs each warp up to the block's next barrier in turn, and within it each thread up to the warp's next, the last
// first if `reversed`. So a missing barrier shows as a wrong result. Throws if some threads go past one at which others
// wait, unless that is for a team, whose warps are all that need to come.
void run_block(Position& position, bool reversed, const std::function<void()>& kernel);

}  // namespace wavefuse::emulator
