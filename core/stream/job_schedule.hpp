// How a job is split, given its sources, its devices and the options of a run.
#pragma once

#include "cluster/cluster.hpp"
#include "io/job.hpp"
#include "passes/split/plan_spread.hpp"
#include "stream/run_options.hpp"

namespace wavefuse::core {

struct JobSchedule {
  Description description;
  SplitOptions options;
  // With a pipe or pushed blocks, only its own sweep is scheduled, and all else is left for later.
  Schedule schedule;
  Workload events;  // all the work, if it has junctions
  int pipe = -1;
  std::optional<SpreadPlan> spread;  // a better way than `schedule`, if the GPUs can take it
};

// Whether it is plain, without planning, that the job is best run whole.
bool is_small_and_unsplit(const Job& job, const RunOptions& options);

// `description` is the job's, with its sinks. Rejects a job that cannot be run on its pipe, or within the memory.
JobSchedule schedule_job(const Job& job, Description description, const RunOptions& options, const Capacity& capacity);

// Whether any output depends on the length of the pipe itself.
bool needs_length(const Graph& graph);

// Throws if the schedule has a shortage.
void check_memory(const Schedule& schedule, const Graph& graph, const RunOptions& options);

}  // namespace wavefuse::core
