#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph lower_operations(const Graph& graph, const Target& target) {
  const auto is_lowered = [&](const Node& node) {
    return node.role() == Role::compound && target.support({graph, node}) == StepSupport::none;
  };
  if (std::ranges::none_of(graph.nodes, is_lowered)) return graph;
  const Graph lowered = replace_operations(
      graph, is_lowered, [](Builder& builder, const Node& node) { return node.op->lower(builder, node); });
  // What an operation is lowered to may need lowering in turn.
  return lower_operations(lowered, target);
}

}  // namespace wavefuse::core
