#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph store_searched(const Graph& graph) {
  std::vector<bool> in_memory(graph.nodes.size());  // or only moved or cast from what is
  std::vector<bool> searched(graph.nodes.size());
  for (const NodeId id : graph.inputs) in_memory[id] = true;
  for (const NodeId id : graph.outputs) in_memory[id] = true;
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    const Node& node = graph[id];
    const auto* map = node.as<op::Map>();
    const bool copies = node.args.size() == 1 && (is_view(node) || (map != nullptr && map->op == ScalarOp::cast));
    if (is_opaque(node) || node.as<op::Materialize>() != nullptr || (copies && in_memory[node.args[0]])) {
      in_memory[id] = true;
    }
    const auto* reduce = node.as<op::Reduce>();
    if (reduce != nullptr && reduce->part_of_argmax && reduce->op == ReduceOp::max) searched[node.args[0]] = true;
  }
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const NodeId added = builder.add(std::move(node));
    return searched[id] && !in_memory[id] ? materialize(builder, added, "a search reads its result twice") : added;
  });
}

}  // namespace wavefuse::core
