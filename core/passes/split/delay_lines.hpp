// A pipe's chunks are short, and with a long filter nearly all the work of each would be on its history.
#pragma once

#include "passes/split/sweep.hpp"
#include "plan/target.hpp"

namespace wavefuse::core {

// The sweep's graph with an op::DelayLine for each convolution that is much longer than a step. None if it has no such
// convolution, or the target has no such operation.
std::optional<Graph> with_delay_lines(const Sweep& sweep, std::int64_t step, const Target& target);

}  // namespace wavefuse::core
