#include "ir/ops/state.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph store_operands(const Graph& graph, const Target& target) {
  std::map<NodeId, NodeId> operands;
  std::vector<bool> is_output(graph.nodes.size());
  for (const NodeId id : graph.outputs) is_output[id] = true;
  const auto users = find_users(graph);
  Graph result = rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    if (!is_opaque(node)) {
      // Whatever else needs an output reads it back.
      const bool read_back = is_output[id] && !users[id].empty() && node.as<op::State>() == nullptr;
      const NodeId added = builder.add(std::move(node));
      return read_back ? materialize(builder, added, "its result is an output") : added;
    }
    if (node.role() == Role::result) return builder.add(std::move(node));
    const std::string reason = "a " + std::string(node.op->title()) + " reads its result from memory";
    const bool fused = is_fused_step(graph, graph[id], target);
    for (NodeId& arg : node.args) {
      if (fused && !(carries_state(node) && &arg == &node.args.back())) continue;
      if (!operands.contains(arg)) operands[arg] = materialize(builder, arg, reason);
      arg = operands[arg];
    }
    return builder.add(std::move(node));
  });
  Builder builder(result);
  for (NodeId& output : result.outputs) output = materialize(builder, output, "its result is an output");
  return result;
}

}  // namespace wavefuse::core
