#pragma once

#include "graph/graph.hpp"
#include "plan/plan.hpp"

namespace wavefuse::core {

struct PlanOptions {
  bool fuse = true;                 // if not, each stage's result goes to memory and transforms go to the library
  bool generate_transforms = true;  // if not, maps still fuse, around library transforms
};

// Runs every pass. All of the graph's lengths must be known.
Plan make_plan(const Graph& graph, const DeviceLimits& limits, const PlanOptions& options = {});

}  // namespace wavefuse::core
