// Operations that run as steps of their own. The file steps/NAME.cpp defines NAME_step for the operation NAME, and the
// build lists the files.
#pragma once

#include "plan/plan.hpp"
#include "target/cuda/codegen/launch.hpp"

namespace wavefuse::core {

struct StepCode {
  // It has one of these two.
  GeneratedStep (*on_buffers)(const Plan& plan, const OperationStep& step);
  GeneratedStep (*fused)(const Plan& plan, const FusedStep& step);
  // For an operation that could be lowered instead: whether this is the faster. Null means always.
  bool (*suits)(const NodeView& view);
};

#define WAVEFUSE_STEP(name) extern const StepCode name##_step;
#include "cuda_steps.inc"
#undef WAVEFUSE_STEP

// Null if there is none.
const StepCode* step_code_for(const Operation& op);

// Sets every bit of the first bytes of a step's scratch, which are a multiple of 8.
Launch set_scratch_bits(std::int64_t bytes);

inline argument::Bits whole_number(std::int64_t value) { return {static_cast<std::uint64_t>(value)}; }

}  // namespace wavefuse::core
