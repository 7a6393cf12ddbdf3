#include "ir/ops/custom.hpp"
#include "ir/ops/state.hpp"
#include "ir/ops/views/concat.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph drop_empty(const Graph& graph) {
  return rewrite(graph, [](Builder& builder, Node node, NodeId) {
    const auto is_empty = [&](NodeId x) { return count_of(builder[x]) == 0; };
    const bool stays = node.as<op::Custom>() != nullptr || node.as<op::State>() != nullptr || !node.results.empty() ||
                       node.role() == Role::result;
    if (stays) return builder.add(std::move(node));
    if (node.as<op::Concat>() != nullptr) std::erase_if(node.args, is_empty);
    // What is left of a padding or a sum of nothing is zero.
    if (count_of(node) == 0 || (!node.args.empty() && is_empty(node.args[0]))) {
      return builder.zeros(node.dtype, node.shape);
    }
    return builder.add(std::move(node));
  });
}

}  // namespace wavefuse::core
