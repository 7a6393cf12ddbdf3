#pragma once

#include "graph/builder.hpp"
#include "plan/limits.hpp"

namespace wavefuse::core {

// Writes a Convolve node, whose arguments are already in the builder's graph, in other primitives: as a direct sum or
// by overlap-save, whichever costs less on the device.
NodeId lower_convolve(Builder& builder, const Node& node, const DeviceLimits& limits);

}  // namespace wavefuse::core
