// Choosing between plans by timing them.
#pragma once

#include "passes/make_plan.hpp"
#include "plan/backend.hpp"

namespace wavefuse::core {

// Times each candidate plan on random data, and remembers the fastest on disk.
PlanOptions tune(const Graph& graph, Device& device);
// The winner for such a graph on such a device, or else the default.
PlanOptions remembered_options(const Graph& graph, const DeviceInfo& device);

}  // namespace wavefuse::core
