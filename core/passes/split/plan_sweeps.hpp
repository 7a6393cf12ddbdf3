// Decides whether to split, along which axes, and in what steps.
#pragma once

#include "passes/make_plan.hpp"
#include "passes/split/sweep.hpp"

namespace wavefuse::core {

// How one of the original graph's inputs can be read.
struct InputAccess {
  int axes = 0;       // it may be cut along any of its first so many axes
  bool seeks = true;  // if not, it can be read once, in order along axis 0
};

struct SplitOptions {
  Target target;
  PlanOptions plan;
  std::vector<InputAccess> inputs;
  std::int64_t memory_bytes = 0;  // on each device
  std::int64_t host_bytes = 0;    // for what is held between sweeps, beside a GPU
  std::int64_t chunk = 0;         // if not 0, stream each input that is longer, in steps of about this
  int workers = 1;                // devices or processes that take chunks in turn
  int processes = 1;              // among which what is held is spread
};

struct PlannedSweep {
  Sweep sweep;
  std::int64_t step = 1;
  int lanes = 1;  // chunks that each worker has under way at once
  std::int64_t peak_bytes = 0;
  // Sweeps along the events that it finds, which take them as they come. Each may feed those after it.
  std::vector<PlannedSweep> followers;
  std::vector<int> passing;  // the slots of the events that nothing needs afterwards
};

// Work that is too large for the memory, however it is split.
struct Shortage {
  std::int64_t needed_bytes;
  std::int64_t available_bytes;
  std::optional<Obstacle> obstacle;
};

struct Schedule {
  std::vector<PlannedSweep> sweeps;  // only the last can be all at once
  std::optional<Shortage> shortage;
  // What is left for when the open lengths are known, if anything.
  std::optional<Workload> later;

  bool splits() const { return !sweeps.empty() && sweeps.front().sweep.slot >= 0; }
};

// What depends on an open length is left for later. Inputs beyond `options.inputs` are values from earlier sweeps.
Schedule plan_sweeps(Workload work, const SplitOptions& options);

// Sizes one sweep, which may have an open length, to steps of at most `longest_step`.
Schedule plan_sweep(Sweep sweep, const SplitOptions& options, std::int64_t longest_step, std::int64_t held_bytes = 0);

// Gives a sweep its followers, and takes their work out of the rest.
void add_followers(PlannedSweep& planned, Workload& rest, const SplitOptions& options);

// Splits along an input's axis, and reads the other inputs in pieces too where they line up and can seek.
Split split(const Workload& work, int slot, int axis, const SplitOptions& options, std::int64_t hold_bytes = 0);

}  // namespace wavefuse::core
