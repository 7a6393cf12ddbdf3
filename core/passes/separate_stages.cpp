#include <algorithm>

#include "ir/ops/state.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

Graph separate_stages(const Graph& graph) {
  const auto users = find_users(graph);
  const std::vector<bool> constant = find_constants(graph);
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    const auto elsewhere = [&](NodeId user) { return graph[user].stage != graph[id].stage; };
    const NodeId x = builder.add(std::move(node));
    const bool leaves = !constant[id] && graph[id].as<op::State>() == nullptr &&
                        std::any_of(users[id].begin(), users[id].end(), elsewhere);
    return leaves ? materialize(builder, x, "fusion is off") : x;
  });
}

}  // namespace wavefuse::core
