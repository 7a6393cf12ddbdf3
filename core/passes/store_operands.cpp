#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph store_operands(const Graph& graph) {
  std::map<NodeId, NodeId> operands;
  std::vector<bool> is_output(graph.nodes.size());
  for (const NodeId id : graph.outputs) is_output[id] = true;
  const auto users = find_users(graph);
  Graph result = rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    if (!is_opaque(node)) {
      // Whatever else needs an output reads it back.
      const NodeId added = builder.add(std::move(node));
      return is_output[id] && !users[id].empty() ? materialize(builder, added, "its result is an output") : added;
    }
    const std::string reader = node.as<op::Fft>() != nullptr      ? "a library transform"
                               : node.as<op::Custom>() != nullptr ? "a plugin's own code"
                                                                  : "a scan or a binned sum";
    for (NodeId& arg : node.args) {
      if (!operands.contains(arg)) operands[arg] = materialize(builder, arg, reader + " reads its result from memory");
      arg = operands[arg];
    }
    return builder.add(std::move(node));
  });
  Builder builder(result);
  for (NodeId& output : result.outputs) output = materialize(builder, output, "its result is an output");
  return result;
}

}  // namespace wavefuse::core
