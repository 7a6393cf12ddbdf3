#include "stream/retune.hpp"

#include <fmt/core.h>

#include "io/samples/layout.hpp"
#include "passes/split/chunker.hpp"

namespace wavefuse::core {
namespace {

std::int64_t count_streaming(const Schedule& schedule) {
  return std::ranges::count_if(schedule.sweeps, [](const PlannedSweep& each) { return each.sweep.slot >= 0; });
}

// Open lengths are formulas. Two that agree at these are taken to be the same.
bool same_shape(const Node& a, const Node& b) {
  return std::ranges::equal(a.shape, b.shape, [](const Extent& x, const Extent& y) {
    return x.value_at(distant_length) == y.value_at(distant_length) && x.value_at(1'000'003) == y.value_at(1'000'003);
  });
}

// What differs, or nothing.
std::string_view difference(const Node& a, const Node& b) {
  if (!same_shape(a, b)) return "shape";
  if (a.dtype != b.dtype) return "dtype";
  return std::ranges::equal(a.axes, b.axes, {}, &Axis::step, &Axis::step) ? "" : "rate";
}

std::vector<std::int64_t> state_sizes(const std::optional<Chunk>& chunk) {
  std::vector<std::int64_t> sizes;
  for (std::size_t slot = 0; chunk && slot < chunk->inputs.size(); ++slot) {
    if (chunk->inputs[slot].kind != Chunk::Input::Kind::state) continue;
    sizes.push_back(bytes_of(chunk->graph[chunk->graph.inputs[slot]]));
  }
  return sizes;
}

// Both take one step that is long enough to pass every filter's history.
bool keep_pace(const Sweep& a, const Sweep& b) {
  const auto same_product = [&](const Product& x, const Product& y) {
    return x.kind == y.kind && x.axis == y.axis && x.slot == y.slot && same_shape(a.graph[x.node], b.graph[y.node]);
  };
  if (a.slot != b.slot || a.axis() != b.axis() || a.history != b.history || a.period != b.period) return false;
  if (!std::ranges::equal(a.products, b.products, same_product)) return false;
  constexpr std::int64_t far = std::int64_t{1} << 24;
  Chunker first(a, far + 4 * a.history);
  Chunker second(b, far + 4 * a.history);
  return state_sizes(first.next()) == state_sizes(second.next()) && first.stands_with(second);
}

// The job's oscillators, each with its length as a formula in that of the swept input.
std::vector<Oscillator> with_open_lengths(const Job& job, const JobSchedule& planned) {
  if (planned.pipe >= 0) return planned.description.oscillators;
  const Sweep& sweep = planned.schedule.sweeps.front().sweep;
  const wf_layout& layout = job.sources().at(sweep.slot).layout;
  const int axis = layout.order[sweep.axis()];
  DescribeOptions open{.sinks = false};
  for (int slot = 0; slot < std::ssize(job.sources()); ++slot) {
    const wf_layout& own = job.sources()[slot].layout;
    const int same_axis = axis + own.rank - layout.rank;
    if (same_axis < 0 || own.shape[same_axis] != layout.shape[axis]) continue;
    open.shapes[slot] = logical_shape(own);
    open.shapes[slot][same_axis] = Extent::open();
  }
  try {
    return job.describe(open).oscillators;
  } catch (const Error&) {
    job.recipe().warn("a stage needs the input's length, so a retuned oscillator does not keep its phase", {});
    return planned.description.oscillators;
  }
}

}  // namespace

void check_retunable(const JobSchedule& planned, const RunOptions& options) {
  if (options.verify) reject("a parameter cannot change during a run that is verified");
  if (!options.team.is_alone()) reject("a parameter cannot change during a run on several processes");
  if (planned.spread || count_streaming(planned.schedule) != 1) {
    reject("a parameter can change only in a run that goes through its input once, in chunks");
  }
}

std::optional<Mismatch> find_mismatch(const JobSchedule& running, const JobSchedule& next) {
  const Description& before = running.description;
  const Description& after = next.description;
  if (before.stages.size() != after.stages.size() || before.oscillators.size() != after.oscillators.size())
    return Mismatch{"the stages"};
  for (const auto values : {&Description::inputs, &Description::stages, &Description::outputs}) {
    for (std::size_t i = 0; i < (before.*values).size(); ++i) {
      const Node& node = after.graph[(after.*values)[i]];
      const std::string_view what = difference(before.graph[(before.*values)[i]], node);
      if (what.empty()) continue;
      const StageLabel stage = node.stage >= 0 ? after.graph.stages[node.stage] : StageLabel{"a value"};
      return Mismatch{fmt::format("the {} that '{}' gives", what, stage.name), stage.location};
    }
  }
  if (running.schedule.sweeps.empty()) return std::nullopt;
  if (!std::ranges::equal(running.events.junctions, next.events.junctions, {}, &Junction::sieve, &Junction::sieve))
    return Mismatch{"how events that are not yet certain are judged"};
  const auto pace = [](const PlannedSweep& a, const PlannedSweep& b) { return keep_pace(a.sweep, b.sweep); };
  const PlannedSweep& first = running.schedule.sweeps.front();
  if (count_streaming(next.schedule) != 1 || !pace(first, next.schedule.sweeps.front()) ||
      !std::ranges::equal(first.followers, next.schedule.sweeps.front().followers, pace)) {
    return Mismatch{"a delay, or the shape of a filter's taps or state"};
  }
  return std::nullopt;
}

void check_alike(const JobSchedule& running, const JobSchedule& next, const Overrides& changes) {
  const std::optional<Mismatch> mismatch = find_mismatch(running, next);
  if (!mismatch) return;
  std::vector<std::string> names;
  for (const auto& each : changes) names.push_back(fmt::format("'{}'", each.first));
  reject_at(
      mismatch->location,
      fmt::format("{} cannot be set so during a run, since that would change {}", joined(names), mismatch->effect),
      "finish this run, and start another");
}

std::vector<Oscillator> carry_phases(std::vector<Oscillator> running, const Job& job, const JobSchedule& next,
                                     Range window) {
  if (running.empty()) return running;
  const Sweep& sweep = next.schedule.sweeps.front().sweep;
  const std::vector<Oscillator> asked = with_open_lengths(job, next);
  for (std::size_t i = 0; i < running.size(); ++i) {
    // One that does not run along the stream, such as one within each frame, simply starts again.
    if (asked[i].length.symbols() != only(pipe_symbol)) {
      running[i] = asked[i];
      continue;
    }
    running[i].change(asked[i].stretches.back().step, asked[i].length.value_at(window.end), window.end,
                      window.begin - sweep.history);
  }
  return running;
}

}  // namespace wavefuse::core
