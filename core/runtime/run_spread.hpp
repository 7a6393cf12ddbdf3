#pragma once

#include "runtime/run_sweep.hpp"
#include "split/plan_spread.hpp"

namespace wavefuse::core {

// Null, with a warning that gives the rule, if the GPUs' library cannot take the shape.
std::unique_ptr<SpreadTransform> open_spread(const SpreadPlan& plan, const RunOptions& options, const Warn& warn);

// Runs all of the plan but its `rest`.
void run_spread(const SpreadPlan& plan, SpreadTransform& transform, const SweepContext& context);

}  // namespace wavefuse::core
