#pragma once

#include "plan/backend.hpp"
#include "target/cuda/runner.hpp"

namespace wavefuse::core::cuda {

// The variant of a step's kernel that won on this model of GPU, or the default if it was never tuned.
Tuning remembered_tuning(const DeviceInfo& device, const GeneratedStep& usual);

// Times each variant on the frame's memory, which it overwrites, and remembers the fastest.
void tune(const Context& context, const DeviceInfo& device, const Plan& plan, const Step& step, const Frame& frame);

}  // namespace wavefuse::core::cuda
