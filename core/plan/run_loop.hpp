// Runs a loop's rounds, on any target.
#pragma once

#include "plan/backend.hpp"

namespace wavefuse::core {

struct LoopMemory {
  std::function<DeviceSpan(BufferId)> span;
  std::function<void(DeviceSpan from, DeviceSpan to)> copy;  // queued
  std::function<double(DeviceSpan)> read;                    // waits for what is queued
};

// `body` is the step's own plan, compiled with `for_body`.
void run_loop(const Plan& plan, const Step& step, Executable& body, const LoopMemory& memory, Stream stream,
              const LoopWatch& watch);

CompileOptions for_body(CompileOptions options);

}  // namespace wavefuse::core
