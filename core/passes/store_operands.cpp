#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph store_operands(const Graph& graph) {
  std::map<NodeId, NodeId> operands;
  Graph result = rewrite(graph, [&](Builder& builder, Node node, NodeId) {
    if (!is_opaque(node)) return builder.add(std::move(node));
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
