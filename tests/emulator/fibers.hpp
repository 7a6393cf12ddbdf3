#pragma once

#include <functional>

namespace wavefuse::emulator {

// Keep in step with prelude.cuh.
struct Position {
  unsigned thread;
  unsigned block;
  unsigned block_size;
  unsigned grid_size;
  void (*barrier)();
};

// Runs each of the block's threads up to its next barrier in turn, the last first if `reversed`. So a missing barrier
// shows as a wrong result. Throws if some threads finish while others wait.
void run_block(Position& position, bool reversed, const std::function<void()>& kernel);

}  // namespace wavefuse::emulator
