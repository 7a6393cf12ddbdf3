// Running a job from its sources to its sinks.
#pragma once

#include "plan/network.hpp"
#include "runtime/devices.hpp"
#include "runtime/execute.hpp"
#include "runtime/job.hpp"
#include "runtime/load_source.hpp"
#include "runtime/verify.hpp"

namespace wavefuse::core {

struct RunOptions {
  DeviceChoice device;
  int threads = 0;
  ExecuteOptions execute;
  std::int64_t chunk = 0;         // input samples at a time; 0 leaves it to the runner
  std::int64_t memory_bytes = 0;  // a cap on working memory; 0 for none
  Network* network = nullptr;     // under MPI, where only process 0 writes and reports
  bool verify = false;
  std::optional<double> tolerance;
  std::function<void(const DeviceInfo&)> started = [](const DeviceInfo&) {};  // once the config has passed its checks
  Progress progress = no_progress;
};

struct RunReport {
  std::vector<OutputReport> outputs;  // empty if `verification` failed, since no file is written then
  Verification verification;
};

RunReport run_job(Job& job, const RunOptions& options);

// Works in chunks, on every device. Does nothing if the job is best run whole.
std::optional<RunReport> run_split(Job& job, const RunOptions& options);
// Holds every input and output in memory at once.
RunReport run_whole(Job& job, const RunOptions& options);

// Stages that have no CUDA code, and so move data to the host and back, as warnings.
void warn_of_transfers(const Plan& plan, const Warn& warn);
bool runs_on_host(const Plan& plan, const Step& step);

}  // namespace wavefuse::core
