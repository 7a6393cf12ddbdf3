#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph drop_empty(const Graph& graph) {
  return rewrite(graph, [](Builder& builder, Node node, NodeId) {
    const auto is_empty = [&](NodeId x) { return count_of(builder[x]) == 0; };
    if (node.as<op::Custom>() != nullptr) return builder.add(std::move(node));
    if (node.as<op::Concat>() != nullptr) std::erase_if(node.args, is_empty);
    // What is left of a padding or a sum of nothing is zero.
    if (count_of(node) == 0 || (!node.args.empty() && is_empty(node.args[0]))) {
      return zeros(builder, node.dtype, node.shape);
    }
    return builder.add(std::move(node));
  });
}

}  // namespace wavefuse::core
