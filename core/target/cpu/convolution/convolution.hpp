// Convolutions as direct sums, with real taps that all rows share.
#pragma once

#include "target/cpu/step_runner.hpp"

namespace wavefuse::core::cpu {

// Over any axes, at the signal's own rate.
StepRunner direct_convolution(const OperationStep& step, DType dtype);
// Along one axis, at another rate.
StepRunner resampler(const OperationStep& step, DType dtype);

}  // namespace wavefuse::core::cpu
