#include "passes/lower_convolve.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph lower_convolutions(const Graph& graph, const DeviceLimits& limits) {
  return rewrite(graph, [&](Builder& builder, Node node, NodeId) {
    return node.as<op::Convolve>() != nullptr ? lower_convolve(builder, node, limits) : builder.add(std::move(node));
  });
}

}  // namespace wavefuse::core
