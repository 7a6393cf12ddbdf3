#include "ir/ops/map.hpp"
#include "ir/ops/materialize.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph store_searched(const Graph& graph) {
  const auto request_of = [](const Node& node) {
    const auto* store = node.as<op::Materialize>();
    return store != nullptr && store->copy == op::Materialize::Copy::if_computed ? store : nullptr;
  };
  if (std::ranges::none_of(graph.nodes, request_of)) return graph;

  std::vector<bool> in_memory(graph.nodes.size());  // or only moved, cast or picked from what is
  std::vector<const op::Materialize*> requests(graph.nodes.size());
  for (const NodeId id : graph.inputs) in_memory[id] = true;
  for (const NodeId id : graph.outputs) in_memory[id] = true;
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    const Node& node = graph[id];
    const auto* map = node.as<op::Map>();
    const bool is_exact =
        map != nullptr && (map->op == ScalarOp::cast || map->op == ScalarOp::real || map->op == ScalarOp::imag);
    const bool copies = node.args.size() == 1 && (is_view(node) || is_exact);
    if (is_opaque(node) || node.role() == Role::store || (copies && in_memory[node.args[0]])) in_memory[id] = true;
    if (const auto* request = request_of(node)) requests[node.args[0]] = request;
  }
  // The store takes the value's own place, so that all of its users read it.
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    if (request_of(node) != nullptr) return node.args[0];
    const NodeId added = builder.add(std::move(node));
    return requests[id] != nullptr && !in_memory[id] ? materialize(builder, added, requests[id]->reason) : added;
  });
}

}  // namespace wavefuse::core
