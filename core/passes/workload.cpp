#include "passes/workload.hpp"

#include "ir/events.hpp"
#include "ir/ops/constant.hpp"
#include "ir/ops/events/pack.hpp"
#include "ir/ops/input.hpp"

namespace wavefuse::core {
namespace {

Graph with_packed_outputs(Graph graph) {
  Builder builder(graph);
  for (const NodeId output : std::exchange(graph.outputs, {})) {
    const NodeId producer = producer_of(graph, output);
    builder.set_stage(graph[producer].stage);
    const bool packs = graph[producer].as<op::Pack>() != nullptr;
    for (const NodeId value : packs ? builder.results(producer) : std::vector{output}) builder.output(value);
  }
  return graph;
}

// Its shape came from a formula, which need not hold for very few events.
void check_bound(const Graph& graph, const Node& node, std::int64_t count) {
  Node again = node;
  std::vector<std::string> warnings;
  Site site(graph, again, warnings);
  try {
    node.op->infer(site);
    if (again.shape != node.shape) reject("that is too few");
  } catch (const Error& error) {
    const StageLabel stage = node.stage >= 0 ? graph.stages[node.stage] : StageLabel{"a stage"};
    const std::string events = count == 0 ? "no events" : count == 1 ? "1 event" : fmt::format("{} events", count);
    throw Error(Fault::input, fmt::format("'{}' follows {}: {}", stage.name, events, error.what()), {}, stage.location);
  }
}

}  // namespace

std::vector<int> Junction::all_slots() const {
  std::vector<int> all = slots;
  if (places_slot) all.push_back(*places_slot);
  return all;
}

std::vector<bool> find_waiting(const Workload& work) {
  const Graph& graph = work.graph;
  std::vector<bool> waits(graph.nodes.size());
  for (const int slot : work.pending) waits[graph.inputs[slot]] = true;
  for (NodeId id = 0; !work.junctions.empty() && id < std::ssize(waits); ++id) {
    waits[id] = waits[id] || symbols_of(graph[id]) != 0 ||
                std::ranges::any_of(graph[id].args, [&](NodeId arg) { return waits[arg]; });
  }
  return waits;
}

Workload part_of(Workload work, Readiness part) {
  const std::vector<bool> waits = find_waiting(work);
  for (std::size_t i = work.output_slots.size(); i-- > 0;) {
    if (waits[work.graph.outputs[i]] == (part == Readiness::waiting)) continue;
    work.graph.outputs.erase(work.graph.outputs.begin() + static_cast<std::ptrdiff_t>(i));
    work.output_slots.erase(work.output_slots.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return work;
}

void reject_circle(const Workload& work) {
  const auto tap = std::ranges::find_if(work.output_slots, is_tap);
  if (tap == work.output_slots.end()) throw Error(Fault::running, "a length was never settled");
  const StageLabel& stage = work.junctions[junction_of(*tap)].stage;
  throw Error(Fault::input, fmt::format("'{}' compacts a value that depends on those very events", stage.name),
              "compute its choice a second time", stage.location);
}

Graph bind_events(const Graph& graph, Symbol symbol, std::int64_t count) {
  check_open_lengths(graph, count, only(symbol));
  Graph bound = bind_length(graph, count, only(symbol));
  const auto is_settled = [&](NodeId id) { return symbols_of(bound[id]) == 0; };
  const auto has_changed = [&](NodeId id) { return (symbols_of(graph[id]) & only(symbol)) != 0; };
  // What leads up to an empty value is then never asked to take one.
  for (NodeId id = 0; id < std::ssize(bound.nodes); ++id) {
    Node& node = bound.nodes[id];
    if (!has_changed(id) || !is_settled(id) || count_of(node) != 0) continue;
    if (node.as<op::Input>() != nullptr || !node.results.empty()) continue;
    node.op = op::Constant{std::make_shared<const std::vector<std::byte>>()};
    node.args.clear();
    node.regions.clear();
  }
  const std::vector<bool> needed = find_needed(bound);
  for (NodeId id = 0; id < std::ssize(bound.nodes); ++id) {
    const std::vector<NodeId>& args = bound[id].args;
    const bool is_checked = is_settled(id) && std::ranges::all_of(args, is_settled);
    if (needed[id] && is_checked && std::ranges::any_of(args, has_changed)) check_bound(bound, bound[id], count);
  }
  return rewrite(bound, [](Builder& builder, Node node, NodeId) { return builder.add(std::move(node)); });
}

Graph ready_graph(const Workload& work) {
  const Graph ready = rewrite(part_of(work, Readiness::ready).graph,
                              [](Builder& builder, Node node, NodeId) { return builder.add(std::move(node)); });
  return with_packed_outputs(bind_length(ready, 0));
}

Graph with_example_events(const Graph& graph, std::int64_t count) {
  return has_events(graph) ? with_packed_outputs(bind_length(workload_of(graph).graph, count)) : graph;
}

}  // namespace wavefuse::core
