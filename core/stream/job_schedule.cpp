#include "stream/job_schedule.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/samples/layout.hpp"
#include "ir/events.hpp"
#include "ir/ops/delay_line.hpp"
#include "ir/ops/input.hpp"
#include "passes/split/delay_lines.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t small_bytes = std::int64_t{256} << 20;
constexpr double pipe_chunk_seconds = 0.05;
constexpr std::int64_t small_step_bytes = 16 << 10;
constexpr std::int64_t pipe_chunk_bytes = 64 << 10;  // where the rate is not known
constexpr std::int64_t longest_push = 1 << 22;       // that is taken in one step

int find_pipe(const Job& job) {
  const std::vector<InputSource>& sources = job.sources();
  int pipe = -1;
  for (int slot = 0; slot < std::ssize(sources); ++slot) {
    if (!sources[slot].is_open()) continue;
    if (pipe < 0) pipe = slot;
    const InputSource& first = sources[pipe];
    const InputSource& other = sources[slot];
    if (first.pushed != other.pushed) {
      const InputSource& live = first.pushed ? other : first;
      reject_at(live.location, fmt::format("'{}' is live, which an input beside pushed blocks cannot be", live.name),
                "push it too, or read it from a file");
    }
    const Axis& time = first.axes[slowest_axis(first.layout)];
    const Axis& own = other.axes[slowest_axis(other.layout)];
    if (!first.pushed && time.stated != 0 && own.stated != 0 && time.step != own.step) {
      reject_at(other.location,
                fmt::format("the live inputs '{}' and '{}' advance together, so they need the same rate", first.name,
                            other.name),
                "give each a run of its own");
    }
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

// Each chunk generates its own piece of an input.
Workload work_of(const Job& job, const Description& description, std::int64_t most_held_bytes = INT64_MAX) {
  Graph graph = description.graph;
  for (int slot = 0; slot < std::ssize(job.sources()); ++slot) {
    const InputSource& source = job.sources()[slot];
    if (source.generator && !source.stored) graph = with_generator(graph, slot, *source.generator);
  }
  return workload_of(graph, most_held_bytes);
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
  if (!options.team.is_alone()) reject_at(source.location, "several processes cannot share a pipe", "read from a file");
  Split first = split(work, result.pipe, 0, result.options);
  const std::vector<bool> read_again = inputs_used(first.rest.graph);
  for (int slot = 0; slot < std::ssize(job.sources()); ++slot) {
    const InputSource& each = job.sources()[slot];
    if (each.is_open() && read_again[slot]) refuse_pipe(each, work.graph, first.obstacle);
  }
  for (const Product& product : first.sweep.products) {
    if (product.kind != Product::Kind::output || product.axis == 0) continue;
    if (element_count(first.sweep.graph[product.node].shape).known()) continue;
    const OutputEntry& output = job.recipe().config.outputs.at(product.slot);
    reject_at(output.location,
              fmt::format("the file of '{}' cannot grow along the axis that a pipe feeds", output.name),
              "write .npy or HDF5, or transpose that axis to the front");
  }
  const std::int64_t step = options.chunk > 0 ? options.chunk : source.pushed ? longest_push : pipe_step(source);
  if (std::optional<Graph> graph = with_delay_lines(first.sweep, step, result.options.target)) {
    work.graph = std::move(*graph);
    Split delayed = split(work, result.pipe, 0, result.options);
    // A delay line runs only in pieces, and what does not read the pipe may be computed again later, whole.
    if (!has<op::DelayLine>(without_unused(delayed.rest.graph))) first = std::move(delayed);
  }
  result.schedule = plan_sweep(std::move(first.sweep), result.options, step);
  if (result.schedule.shortage) return;
  // A push waits for its results, so there is nothing to overlap. For a small chunk, a thread costs more than it gains.
  const std::int64_t step_bytes = step * bytes_per_index(source.layout, slowest_axis(source.layout));
  if (source.pushed || step_bytes <= small_step_bytes) result.schedule.sweeps.front().lanes = 1;
  add_followers(result.schedule.sweeps.front(), first.rest, result.options);
  result.schedule.later = std::move(first.rest);
}

void schedule_described(const Job& job, JobSchedule& result, const RunOptions& options) {
  const bool sparing = options.chunk != 0 || options.memory_bytes != 0;
  Workload work = work_of(job, result.description, sparing ? 0 : small_bytes / 4);
  if (!work.junctions.empty()) {
    const StageLabel& stage = work.junctions.front().stage;
    if (!options.team.is_alone()) {
      reject_at(stage.location, fmt::format("several processes cannot share the events of '{}'", stage.name),
                "run it in one, or give each its own input with --independent");
    }
    result.events = work;
  }
  if (result.pipe >= 0) return schedule_pipe(job, result, std::move(work), options);
  result.schedule = plan_sweeps(std::move(work), result.options);
}

// In a whole run, generated inputs are made first and stored, as in `bench`, if there is room for them.
void store_generated(const Job& job, JobSchedule& result) {
  if (result.schedule.splits() || result.schedule.sweeps.empty() || !result.events.junctions.empty()) return;
  PlannedSweep& whole = result.schedule.sweeps.front();
  std::int64_t bytes = whole.peak_bytes;
  for (const InputSource& source : job.sources()) {
    if (source.generator && !source.stored) bytes += peak_bytes(make_plan(*source.generator, result.options.target));
  }
  if (bytes <= result.options.memory_bytes) whole.sweep = all_at_once(workload_of(result.description.graph));
}

}  // namespace

bool is_small_and_unsplit(const Job& job, const RunOptions& options) {
  const bool asked = options.chunk != 0 || options.memory_bytes != 0;
  if (asked || !options.team.is_alone() || options.device.indices.size() > 1 || job.has_open_length()) return false;
  const auto is_small = [](const InputSource& source) {
    return element_count(logical_shape(source.layout)).value() < small_bytes / 16;
  };
  return std::all_of(job.sources().begin(), job.sources().end(), is_small);
}

JobSchedule schedule_job(const Job& job, Description description, const RunOptions& options, const Capacity& capacity) {
  JobSchedule result{std::move(description), {capacity.target, {.fuse = options.execute.fuse}}};
  const bool events = has_events(result.description.graph);
  if (is_small_and_unsplit(job, options) && !events) {
    result.schedule.sweeps.push_back({all_at_once(workload_of(result.description.graph))});
    return result;
  }
  result.pipe = find_pipe(job);
  SplitOptions& split = result.options;
  for (const InputSource& source : job.sources()) {
    // Inputs of open length advance together, so one can be read in pieces beside another.
    split.inputs.push_back({source.is_open() ? 1 : source.layout.rank, source.is_open() || !source.comes_in_order()});
  }
  // The rest is for the libraries' work areas and for other programs.
  split.memory_bytes = capacity.device_bytes / 10 * 9;
  split.host_bytes = capacity.host_bytes / 10 * 9;
  if (options.memory_bytes > 0) split.memory_bytes = std::min(split.memory_bytes, options.memory_bytes);
  split.chunk = options.chunk;
  split.processes = capacity.processes;
  split.workers = capacity.workers;
  schedule_described(job, result, options);

  // Ask the files to take their pieces along the axes that turned out to be swept.
  DescribeOptions again{.keep = options.keep_outputs};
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
  if (split.processes == 1 && split.workers > 1 && options.chunk == 0 && result.pipe < 0 && !events) {
    result.spread = plan_spread(work_of(job, result.description), split);
  }
  check_memory(result.schedule, result.description.graph, options);
  store_generated(job, result);
  return result;
}

bool needs_length(const Graph& graph) {
  return std::ranges::any_of(without_unused(graph).nodes, [](const Node& node) {
    return node.as<op::Input>() == nullptr && (symbols_of(node) & only(pipe_symbol)) != 0;
  });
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
