#include "runtime/job_schedule.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "runtime/layout.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t small_bytes = std::int64_t{256} << 20;
constexpr double pipe_chunk_seconds = 0.05;
constexpr std::int64_t pipe_chunk_bytes = 64 << 10;  // where the rate is not known

int find_pipe(const Job& job) {
  const std::vector<InputSource>& sources = job.sources();
  int pipe = -1;
  for (int slot = 0; slot < std::ssize(sources); ++slot) {
    if (element_count(logical_shape(sources[slot].layout)).known()) continue;
    if (pipe >= 0)
      reject_at(sources[slot].location, "only one input can be of unknown length", "read the other from a file");
    pipe = slot;
  }
  return pipe;
}

std::int64_t pipe_step(const InputSource& source) {
  const int axis = slowest_axis(source.layout);
  const Axis& time = source.axes[axis];
  double step = static_cast<double>(pipe_chunk_bytes) / static_cast<double>(bytes_per_index(source.layout, axis));
  if (time.stated != 0 && std::string_view(time.unit) == "s") step = pipe_chunk_seconds / time.step * (1 + 1e-9);
  return static_cast<std::int64_t>(std::clamp(step, 1.0, 0x1p40));
}

Workload work_of(const Job& job, const Description& description) {
  Workload work{description.graph, std::vector<int>(description.graph.outputs.size())};
  std::iota(work.output_slots.begin(), work.output_slots.end(), 0);
  for (int slot = 0; slot < std::ssize(job.sources()); ++slot) {
    const InputSource& source = job.sources()[slot];
    if (source.generator && !source.stored) work.graph = with_generator(work.graph, slot, *source.generator);
  }
  return work;
}

[[noreturn]] void refuse_pipe(const InputSource& pipe, const Graph& graph, const std::optional<Obstacle>& obstacle) {
  const bool named = obstacle && obstacle->stage >= 0;
  const StageLabel stage = named ? graph.stages[obstacle->stage] : StageLabel{"the pipeline", pipe.location};
  const bool twice = obstacle && obstacle->takes_two_passes;
  reject_at(
      stage.location,
      fmt::format("{} needs the whole signal{}, but '{}' comes from a pipe, which can be read only once, in order",
                  named ? "'" + stage.name + "'" : stage.name, twice ? " and so takes two passes over it" : " at once",
                  pipe.name),
      "save the signal to a file first, or cut it into frames and work on each");
}

void schedule_pipe(const Job& job, JobSchedule& result, Workload work, const RunOptions& options) {
  const InputSource& source = job.sources()[result.pipe];
  if (options.network != nullptr)
    reject_at(source.location, "several processes cannot share a pipe", "read from a file");
  Split first = split(work, result.pipe, 0, result.options);
  if (inputs_used(first.rest.graph)[result.pipe]) refuse_pipe(source, work.graph, first.obstacle);
  for (const Product& product : first.sweep.products) {
    if (product.kind != Product::Kind::output || product.axis == 0) continue;
    if (element_count(first.sweep.graph[product.node].shape).known()) continue;
    const OutputEntry& output = job.recipe().config.outputs[product.slot];
    reject_at(output.location,
              fmt::format("the file of '{}' cannot grow along the axis that a pipe feeds", output.name),
              "write .npy or HDF5, or transpose that axis to the front");
  }
  const std::int64_t step = options.chunk > 0 ? options.chunk : pipe_step(source);
  result.schedule = plan_sweep(std::move(first.sweep), result.options, step);
  result.after_pipe = std::move(first.rest);
}

void schedule_described(const Job& job, JobSchedule& result, const RunOptions& options) {
  Workload work = work_of(job, result.description);
  if (result.pipe >= 0) return schedule_pipe(job, result, std::move(work), options);
  result.schedule = plan_sweeps(std::move(work), result.options);
}

}  // namespace

bool is_small_and_unsplit(const Job& job, const RunOptions& options) {
  const bool asked = options.chunk != 0 || options.memory_bytes != 0;
  if (asked || options.network != nullptr || options.device.indices.size() > 1 || job.has_open_length()) return false;
  const auto is_small = [](const InputSource& source) {
    return element_count(logical_shape(source.layout)).value() < small_bytes / 16;
  };
  return std::all_of(job.sources().begin(), job.sources().end(), is_small);
}

JobSchedule schedule_job(const Job& job, const RunOptions& options, const DeviceLimits& limits, std::int64_t free_bytes,
                         std::int64_t host_bytes) {
  JobSchedule result{job.describe(), {limits, {.fuse = options.execute.fuse}}};
  result.pipe = find_pipe(job);
  SplitOptions& split = result.options;
  for (const InputSource& source : job.sources()) {
    const bool seeks = source.stored || !source.file || (source.file->flags() & WF_READ_SEEKS) != 0;
    split.inputs.push_back({source.layout.rank, seeks});
  }
  // The rest is for the libraries' work areas and for other programs.
  split.memory_bytes = free_bytes / 10 * 9;
  split.host_bytes = host_bytes / 10 * 9;
  if (options.memory_bytes > 0) split.memory_bytes = std::min(split.memory_bytes, options.memory_bytes);
  split.chunk = options.chunk;
  split.processes = options.network != nullptr ? options.network->size : 1;
  split.workers =
      options.network != nullptr ? split.processes : std::max(1, static_cast<int>(options.device.indices.size()));
  schedule_described(job, result, options);

  // Ask the files to take their pieces along the axes that turned out to be swept.
  DescribeOptions again;
  for (const PlannedSweep& planned : result.schedule.sweeps) {
    for (const Product& product : planned.sweep.products) {
      if (product.kind != Product::Kind::output || product.axis <= 0 || options.verify) continue;
      again.leading_axes[product.slot] = result.description.sinks[product.slot].axis_at(product.axis);
    }
  }
  if (!again.leading_axes.empty()) {
    result.description = job.describe(again);
    schedule_described(job, result, options);
  }
  if (options.network == nullptr && split.workers > 1 && options.chunk == 0 && result.pipe < 0) {
    result.spread = plan_spread(work_of(job, result.description), split);
  }
  check_memory(result.schedule, result.description.graph, options);
  return result;
}

void check_memory(const Schedule& schedule, const Graph& graph, const RunOptions& options) {
  if (!schedule.shortage) return;
  const auto& [needed, available, obstacle] = *schedule.shortage;
  const bool capped = available == options.memory_bytes;
  std::string message = fmt::format("out of memory: the pipeline needs {}, and {} {}", format_bytes(needed),
                                    capped ? "--memory allows" : "there is room for", format_bytes(available));
  Location location;
  if (obstacle && obstacle->stage >= 0 && !obstacle->takes_two_passes) {
    message += fmt::format("; it cannot be split further, because '{}' needs a whole axis at once",
                           graph.stages[obstacle->stage].name);
    location = graph.stages[obstacle->stage].location;
  }
  throw Error(Fault::running, message,
              capped ? "raise --memory, or work on frames" : "work on frames, or on a smaller input", location);
}

}  // namespace wavefuse::core
