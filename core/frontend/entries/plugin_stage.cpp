#include "frontend/entries/entry.hpp"
#include "frontend/registry/guesses.hpp"
#include "frontend/registry/stage_call.hpp"
#include "ir/ops/parameter.hpp"
#include "ir/regions/extract.hpp"

namespace wavefuse::core {
namespace {

bool leaves_a_region(const Graph& graph, NodeId first, const std::vector<NodeId>& results) {
  std::vector<NodeId> parameters;
  for (NodeId id = first; id < std::ssize(graph.nodes); id++) {
    if (graph[id].as<op::Parameter>() != nullptr) parameters.push_back(id);
  }
  return std::ranges::any_of(results, Dependence(graph, parameters));
}

}  // namespace

std::vector<NodeId> build_plugin_stage(const EntryCall& call) {
  const StageEntry& entry = call.entry;
  const StageInfo& stage = call.context.registry.stage(entry.name);
  const std::vector<NodeId> inputs =
      entry.in.empty() && stage.table.max_inputs == 0 ? std::vector<NodeId>() : call.inputs();
  const Arguments arguments(stage, entry, call.scope, inputs.empty() ? call.previous : inputs.front());
  if (contains(inputs, failed_value)) throw AlreadyReported();
  BuildContext context{call.context.graph, call.scope, call.context.registry, call.context.oscillators,
                       [&](const std::string& message) { call.context.warn(message, entry.location); }};
  const auto first = static_cast<NodeId>(context.graph.nodes.size());
  std::vector<NodeId> results = call_stage(context, stage, inputs, arguments, call.result_count());
  if (leaves_a_region(context.graph, first, results)) {
    reject(fmt::format("the plugin '{}' built an invalid graph: an array of a round or a step is used outside it",
                       stage.file));
  }
  if (inputs.empty()) return results;
  const auto warning =
      idle_axis(stage, arguments, context.graph[inputs[0]], context.graph[results[0]], context.computed);
  if (warning) context.warn(*warning);
  return results;
}

}  // namespace wavefuse::core
