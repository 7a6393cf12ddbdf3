#include <unordered_map>

#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// For each node, the first that computes the same.
std::vector<NodeId> find_first_equals(const Graph& graph) {
  std::vector<NodeId> first(graph.nodes.size());
  std::unordered_map<std::string, std::vector<NodeId>> candidates;
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    const Node& node = graph[id];
    first[id] = id;
    std::string key = std::string(node.op->traits.name) + node.op->attributes() + describe(node);
    for (const NodeId arg : node.args) key += " %" + std::to_string(first[arg]);
    std::vector<NodeId>& earlier = candidates[key];
    const auto same = std::ranges::find_if(earlier, [&](NodeId other) {
      const Node& twin = graph[other];
      return node.op->equals(twin.op) && node.shape == twin.shape && node.results == twin.results &&
             node.regions == twin.regions;
    });
    first[id] = same != earlier.end() ? *same : earlier.emplace_back(id);
  }
  return first;
}

}  // namespace

Graph merge_equal(const Graph& graph) {
  const std::vector<NodeId> first = find_first_equals(graph);
  const std::vector<bool> constant = find_constants(graph);
  std::unordered_map<NodeId, NodeId> kept;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    // Literals and tables stay apart, or a kernel would be credited to the stage that first used the number 2.
    if (constant[id]) return builder.add(std::move(node));
    const auto [entry, is_new] = kept.try_emplace(first[id]);
    return is_new ? entry->second = builder.add(std::move(node)) : entry->second;
  });
}

}  // namespace wavefuse::core
