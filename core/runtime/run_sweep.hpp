#pragma once

#include "runtime/products.hpp"
#include "runtime/run.hpp"
#include "split/plan_sweeps.hpp"

namespace wavefuse::core {

// What all of a run's sweeps work with.
struct SweepContext {
  const RunOptions& options;
  const std::vector<std::unique_ptr<Device>>& devices;
  Feeds& feeds;
  const Outlets& outlets;
  Warn warn;
};

// Chunks go to the devices, or under MPI the processes, in turn. Results are taken in order, so they do not depend on
// how many there are. A sweep that carries a scan's state stays on the first.
void run_sweep(const PlannedSweep& planned, const SweepContext& context, const std::string& activity);

}  // namespace wavefuse::core
