#include "exec/tune.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "exec/execute.hpp"
#include "ir/builder.hpp"
#include "ir/ops/fft.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/map.hpp"
#include "target/cache/disk_cache.hpp"

namespace wavefuse::core {
namespace {

// A rival must win by more than the noise.
constexpr double clear_win = 0.98;

const DiskCache& winners() {
  static const DiskCache cache("plans", std::uint64_t{16} << 20);
  return cache;
}

// It leaves out what hardly affects speed, such as scalars' values, and the order of the inputs and whatever no output
// needs, in which a whole run's one chunk differs from its graph. Two graphs that share a key lose only time.
std::string key_of(const Graph& graph, const DeviceInfo& device, std::size_t candidates) {
  std::string key = fmt::format("{} {} {}\n", device.name, device.target.processors, candidates);
  const std::vector<bool> needed = find_needed(graph);
  std::vector<int> numbers(graph.nodes.size());
  for (int id = 0, next = 0; id < std::ssize(graph.nodes); ++id) {
    if (!needed[id]) continue;
    const Node& node = graph[id];
    numbers[id] = next++;
    key += fmt::format("{} {}", node.op->traits.name, describe(node));
    for (const NodeId argument : node.args) key += fmt::format(" {}", numbers[argument]);
    if (const auto* map = node.as<op::Map>()) key += fmt::format(" m{}", static_cast<int>(map->op));
    if (const auto* fft = node.as<op::Fft>()) {
      for (const int axis : fft->axes) key += fmt::format(" f{}", axis);
    }
    key += '\n';
  }
  return key;
}

std::string outline(const Plan& plan) {
  std::string text;
  for (const Step& step : plan.steps) text += fmt::format("{}: {}\n", describe(plan, step), stage_names(plan, step));
  return text;
}

void add_random_input(Residency& residency, const Node& input) {
  Graph generator;
  Builder builder(generator);
  builder.output(builder.random(input.dtype, input.shape, 0));
  residency.generate_input(generator);
}

}  // namespace

PlanOptions tune(const Graph& graph, Device& device) {
  Graph dense = graph;
  Residency residency(device);
  for (const NodeId input : dense.inputs) {
    dense.nodes[input].op = op::Input{dense[input].as<op::Input>()->slot};
    add_random_input(residency, dense[input]);
  }
  for (const NodeId output : dense.outputs) residency.add_output(bytes_of(dense[output]));

  const std::vector<PlanOptions> candidates = plan_candidates(device.info().target);
  std::set<std::string> tried;
  std::size_t winner = 0;
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Plan plan = make_plan(dense, device.info().target, candidates[i]);
    if (!tried.insert(outline(plan)).second) continue;
    try {
      const auto executable = device.compile(std::move(plan), {.measure = true});
      const std::vector<double> times = time_runs(*executable, device, residency.bindings());
      if (times[times.size() / 2] < clear_win * least) std::tie(winner, least) = std::pair(i, times[times.size() / 2]);
    } catch (const Error&) {
      // One that needs too much memory, say, is only out of the race. If all fail, the real run will report why.
      continue;
    }
  }
  winners().store(key_of(graph, device.info(), candidates.size()), std::to_string(winner));
  return candidates[winner];
}

PlanOptions remembered_options(const Graph& graph, const DeviceInfo& device) {
  const std::vector<PlanOptions> candidates = plan_candidates(device.target);
  const std::optional<std::string> winner = winners().find(key_of(graph, device, candidates.size()));
  for (std::size_t i = 1; i < candidates.size(); ++i) {
    if (winner == std::to_string(i)) return candidates[i];
  }
  return candidates.front();
}

}  // namespace wavefuse::core
