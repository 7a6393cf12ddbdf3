// Runs a job in sweeps, on one device or several.
#include <fmt/core.h>
#include <unistd.h>

#include <limits>
#include <numeric>
#include <thread>

#include "runtime/job_schedule.hpp"
#include "runtime/run_spread.hpp"
#include "runtime/shared_sinks.hpp"
#include "runtime/team.hpp"

namespace wavefuse::core {
namespace {

using Devices = std::vector<std::unique_ptr<Device>>;

// Under MPI the processes on one computer share out its GPUs, or else its cores.
std::unique_ptr<Device> open_local_device(const RunOptions& options) {
  const Network& network = *options.network;
  DeviceChoice choice = options.device;
  if (choice.indices.empty()) {
    const DeviceInfo best = open_device(choice, options.threads)->info();
    if (!best.limits.gpu) {
      const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()) / network.local_size);
      return open_device(choice, options.threads > 0 ? options.threads : std::min(cores, best.limits.processors));
    }
    choice.indices.resize(backend("cuda").devices().size());
    std::iota(choice.indices.begin(), choice.indices.end(), 0);
  }
  return open_device({DeviceChoice::Kind::cuda, {choice.indices[network.local_rank % choice.indices.size()]}});
}

Devices open_devices(const RunOptions& options) {
  Devices devices;
  if (options.network != nullptr) {
    devices.push_back(open_local_device(options));
  } else if (options.device.indices.size() < 2) {
    devices.push_back(open_device(options.device, options.threads));
  } else {
    for (const int index : options.device.indices) devices.push_back(open_device({options.device.kind, {index}}));
  }
  return devices;
}

// What every worker can count on.
std::int64_t least_free_bytes(const Devices& devices, const RunOptions& options) {
  const std::vector<int>& indices = options.device.indices;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    least = std::min(least, devices[i]->free_bytes() /
                                (devices.size() == 1 ? 1 : std::count(indices.begin(), indices.end(), indices[i])));
  }
  return least;
}

// The processes must plan alike, so they all use the least of their figures.
std::int64_t agreed(Network* network, std::int64_t value) { return network != nullptr ? network->least(value) : value; }

DeviceLimits agreed(Network* network, DeviceLimits limits) {
  if (agreed(network, limits.arch) != -agreed(network, -limits.arch)) {
    together(network, [] { reject("the processes have different kinds of device", "name one kind with --device"); });
  }
  limits.processors = static_cast<int>(agreed(network, limits.processors));
  limits.cache_bytes = agreed(network, limits.cache_bytes);
  return limits;
}

class SplitRun {
 public:
  SplitRun(Job& job, const RunOptions& options)
      : job_(job), options_(options), network_(options.network), feeds_(job.sources()) {}

  std::optional<RunReport> run() {
    prepare();
    if (!planned_.schedule.splits() && network_ == nullptr) return std::nullopt;
    DeviceInfo all = devices_.front()->info();
    for (std::size_t i = 1; i < devices_.size(); ++i) all.id += fmt::format(",{}", options_.device.indices[i]);
    options_.started(all);

    open_sinks();
    run_sweeps(run_spread_transform() ? planned_.spread->rest : planned_.schedule);
    if (planned_.after_pipe && !planned_.after_pipe->output_slots.empty()) finish_pipe(std::move(*planned_.after_pipe));

    if (network_ != nullptr) finish_shares(*network_, sinks(), outlets_.shared);

    RunReport report;
    together(network_, [&] {
      if (!is_first()) return;
      if (options_.verify) report.verification = verify_and_append();
      if (report.verification.passed()) report.outputs = commit(sinks());
    });
    return report;
  }

 private:
  std::vector<OutputSink>& sinks() { return planned_.description.sinks; }
  bool is_first() const { return network_ == nullptr || network_->rank == 0; }

  void prepare() {
    std::int64_t free_bytes = 0;
    std::int64_t host_bytes = 0;
    together(network_, [&] {
      job_.recipe().check_names();
      devices_ = open_devices(options_);
      const int sharers = network_ != nullptr ? network_->local_size : 1;
      free_bytes = least_free_bytes(devices_, options_) / sharers;
      host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / sharers;
      // The reference needs every input whole.
      for (InputSource& source : job_.sources()) {
        if (options_.verify) load_source(source, *devices_.front(), options_.progress);
      }
    });
    const DeviceLimits limits = agreed(network_, devices_.front()->info().limits);
    free_bytes = agreed(network_, free_bytes);
    host_bytes = agreed(network_, host_bytes);
    together(network_, [&] { planned_ = schedule_job(job_, options_, limits, free_bytes, host_bytes); });
  }

  void open_sinks() {
    together(network_, [&] {
      for (std::size_t slot = 0; slot < sinks().size() && is_first(); ++slot) sinks()[slot].open();
    });
    const bool shares = network_ != nullptr && !options_.verify;
    outlets_.shared = shares ? share_sinks(*network_, sinks()) : std::vector<bool>(sinks().size());
    kept_.resize(sinks().size());
    outlets_.append = [this](int slot, std::int64_t start, std::int64_t count, ConstHostSpan data) {
      if (!options_.verify) return sinks()[slot].append(start, count, data);
      kept_[slot].insert(kept_[slot].end(), data.begin(), data.end());
    };
  }

  SweepContext context() { return {options_, devices_, feeds_, outlets_, job_.recipe().warn}; }

  bool run_spread_transform() {
    const auto transform = planned_.spread ? open_spread(*planned_.spread, options_, job_.recipe().warn) : nullptr;
    if (transform) run_spread(*planned_.spread, *transform, context());
    return transform != nullptr;
  }

  void run_sweeps(const Schedule& schedule) {
    const auto passes = std::count_if(schedule.sweeps.begin(), schedule.sweeps.end(),
                                      [](const PlannedSweep& each) { return each.sweep.slot >= 0; });
    for (std::size_t i = 0; i < schedule.sweeps.size(); ++i) {
      feeds_.keep_only(inputs_used(schedule.sweeps[i].sweep.graph));
      run_sweep(schedule.sweeps[i], context(), passes > 1 ? fmt::format("pass {} of {}", i + 1, passes) : "running");
    }
  }

  void finish_pipe(Workload rest) {
    const Graph needed = without_unused(rest.graph);
    const bool needs_length = std::any_of(needed.nodes.begin(), needed.nodes.end(), [](const Node& node) {
      return node.as<op::Length>() != nullptr ||
             (node.as<op::Input>() == nullptr && !element_count(node.shape).known());
    });
    ReadWindow& window = *feeds_.window(planned_.pipe);
    constexpr std::int64_t end = std::numeric_limits<std::int64_t>::max();
    window.forget_before(end);
    rest.graph = bind_length(std::move(rest.graph), needs_length ? window.reach(end) : 0);
    const Schedule schedule = plan_sweeps(std::move(rest), planned_.options);
    check_memory(schedule, planned_.description.graph, options_);
    run_sweeps(schedule);
  }

  Verification verify_and_append() {
    std::vector<HostBuffer> results;
    for (std::vector<std::byte>& bytes : kept_) {
      std::copy(bytes.begin(), bytes.end(), results.emplace_back(bytes.size()).span().begin());
      bytes = {};
    }
    const Graph& graph = planned_.description.graph;
    options_.progress("verifying", 0, 0);
    Verification verification = verify(job_, graph, results, options_.tolerance, options_.threads);
    const Outlets direct{[this](int slot, auto... piece) { sinks()[slot].append(piece...); }};
    for (int slot = 0; slot < std::ssize(results) && verification.passed(); ++slot) {
      direct.put(slot, 0, graph[graph.outputs[slot]], results[slot].span());
    }
    return verification;
  }

  Job& job_;
  const RunOptions& options_;
  Network* network_;
  Devices devices_;
  Feeds feeds_;
  JobSchedule planned_;
  Outlets outlets_;
  std::vector<std::vector<std::byte>> kept_;  // the outputs, until they are verified
};

}  // namespace

std::optional<RunReport> run_split(Job& job, const RunOptions& options) {
  if (is_small_and_unsplit(job, options)) return std::nullopt;
  return SplitRun(job, options).run();
}

}  // namespace wavefuse::core
