// Gives each thread's interpreter its part of a step's scratch memory.
#pragma once

#include <algorithm>

#include "target/cpu/step_runner.hpp"
#include "target/cpu/strips/nest_runner.hpp"

namespace wavefuse::core::cpu {

class FrameLayout {
 public:
  FrameLayout(int variables, int slots, std::int64_t slot_bytes)
      : variables_(variables), slots_(slots), slot_bytes_(slot_bytes) {}

  // Makes room for what the nest needs.
  NestRunner compile(const Nest& nest, const Tiling& tiling) {
    NestRunner runner(nest, tiling);
    register_bytes_ = std::max(register_bytes_, runner.register_bytes());
    values_ = std::max(values_, runner.value_count());
    return runner;
  }

  std::int64_t scratch_bytes(int threads, const Variables& tiles) const {
    return worker_bytes() * std::min<std::int64_t>(threads, point_count(tiles));
  }

  Frame& frame_of(Run& run, int worker) const {
    constexpr std::size_t false_sharing_margin = 16;
    Frame& frame = run.frames[worker];
    if (frame.at.size() < variables_) frame.at.resize(variables_ + false_sharing_margin);
    if (frame.values.size() < values_) frame.values.resize(values_ + false_sharing_margin);
    frame.buffers = run.buffers.data();
    frame.registers = run.scratch + worker * worker_bytes();
    frame.slots = frame.registers + register_bytes_;
    frame.slot_bytes = slot_bytes_;
    return frame;
  }

 private:
  std::int64_t worker_bytes() const { return ceil_div(register_bytes_ + slots_ * slot_bytes_, 256) * 256; }

  std::size_t variables_;
  int slots_;
  std::int64_t slot_bytes_;
  std::int64_t register_bytes_ = 0;
  std::size_t values_ = 0;
};

}  // namespace wavefuse::core::cpu
