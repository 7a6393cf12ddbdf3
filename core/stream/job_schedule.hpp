// How a job is split, given its sources, its devices and the options of a run.
#pragma once

#include "runtime/run.hpp"
#include "split/plan_spread.hpp"

namespace wavefuse::core {

struct JobSchedule {
  Description description;
  SplitOptions options;
  Schedule schedule;
  // With a pipe, only its own sweep is scheduled. This is left for when its length is known.
  std::optional<Workload> after_pipe;
  int pipe = -1;
  std::optional<SpreadPlan> spread;  // a better way than `schedule`, if the GPUs can take it
};

// Whether it is plain, without planning, that the job is best run whole.
bool is_small_and_unsplit(const Job& job, const RunOptions& options);

// `free_bytes` is what each of the `devices` has, and `host_bytes` what this process may use beside a GPU.
// Rejects a job that cannot be run on its pipe, or within the memory.
JobSchedule schedule_job(const Job& job, const RunOptions& options, const DeviceLimits& limits, std::int64_t free_bytes,
                         std::int64_t host_bytes);

// Throws if the schedule has a shortage.
void check_memory(const Schedule& schedule, const Graph& graph, const RunOptions& options);

}  // namespace wavefuse::core
