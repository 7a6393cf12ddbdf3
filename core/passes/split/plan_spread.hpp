// Plans around one transform, and its inverse, that stay spread over several GPUs.
#pragma once

#include "passes/split/chunk.hpp"
#include "passes/split/plan_sweeps.hpp"
#include "plan/spread.hpp"

namespace wavefuse::core {

// A sweep with one chunk for each GPU, which reads or writes that GPU's share of the transform's data.
struct SharedSweep {
  Sweep sweep;
  std::vector<Chunk> chunks;
};

struct SpreadPlan {
  SpreadShape shape;
  SharedSweep before;
  SharedSweep between;
  std::optional<SharedSweep> after;  // if there is an inverse
  Schedule rest;
};

// None unless the graph has one forward transform over all of an array's axes, at most one inverse of it, and around
// them only work that each GPU can do on its own share.
std::optional<SpreadPlan> plan_spread(const Workload& work, const SplitOptions& options);

}  // namespace wavefuse::core
