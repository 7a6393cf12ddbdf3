// The one driver. A whole run, a chunked file, a pipe and a program that pushes blocks differ only in their passes,
// and in where the samples come from.
#pragma once

#include "stream/job_schedule.hpp"
#include "stream/sweep_run.hpp"

namespace wavefuse::core {

// One thread drives it. Any may call `set` and `cancel`.
class Session {
 public:
  // Plans the run, and opens the devices and the outputs.
  Session(Job job, RunOptions options);

  // Gives each pushed input, by slot, the same number of further samples along its last axis, in C order. It returns
  // when all that they complete has been computed.
  void push(const std::map<int, ConstHostSpan>& blocks);
  // The same in the first device's memory. Outputs that grow then stay there, for `with_resident`.
  void push_on_device(const std::map<int, DeviceSpan>& blocks, Stream stream);
  // What `pull` or `finish` gave of an output, and what stayed on the device. None unless the blocks were there.
  std::optional<DeviceArray> with_resident(int output, const HostArray& from_host);
  // What an output has gained since the last call, with `keep_outputs`. None unless it grows with the input.
  std::optional<HostArray> pull(int output) { return outputs_->pull(output); }
  // Changes live parameters from the next chunk on. Recursive filters, reductions and oscillators keep their state, and
  // the history that a chunk reads again is computed with the new values. It rejects, and changes nothing, if a shape,
  // a rate or a delay would change.
  void set(const Overrides& changes);
  // Ends the pushed inputs, and runs to the end of all others. What was not pulled is in the report.
  RunReport finish();
  // As Cancellation::request. The driving thread then finishes, or throws.
  bool cancel() noexcept { return options_.cancellation->request(); }

  // As they were at the start.
  const Job& job() const { return job_; }
  const Node& output(int slot) const { return planned_.description.graph[planned_.description.outputs.at(slot)]; }
  const DeviceInfo& device() const { return cluster_->devices().front()->info(); }

 private:
  struct Change {
    Job job;
    JobSchedule planned;
  };

  void plan();
  void start_sources();
  void queue_spread(const SpreadPlan& plan);
  void queue(Schedule schedule, std::size_t first = 0);
  void queue_later();
  void check_blocks(const std::map<int, std::size_t>& bytes, bool on_device);
  JobSchedule schedule(const Job& job) const;
  SweepRun& next_pass();
  void advance();
  void apply_change();
  void drive(const std::function<void()>& work);

  // In this order, since what comes later needs what comes earlier until it is destroyed.
  Job job_;
  RunOptions options_;
  Cancellation::Watch watch_;
  std::shared_ptr<Cluster> cluster_;
  JobSchedule planned_;  // as at the start
  std::optional<Feeds> feeds_;
  std::optional<Monitor> monitor_;
  std::optional<Outputs> outputs_;
  std::optional<Junctions> junctions_;
  std::optional<DeviceResults> resident_;
  std::unique_ptr<SpreadTransform> transform_;
  std::deque<Pass> passes_;
  std::optional<Workload> later_;
  std::optional<SweepRun> current_;
  std::vector<Oscillator> oscillators_;
  std::optional<bool> blocks_on_device_;
  bool over_ = false;

  std::mutex setting_;  // for `changes_`, while `set` plans
  Overrides changes_;
  std::mutex staging_;  // for `staged_`
  std::optional<Change> staged_;
};

}  // namespace wavefuse::core
