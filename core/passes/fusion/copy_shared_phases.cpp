#include <set>

#include "passes/passes.hpp"

namespace wavefuse::core {

std::optional<Graph> copy_shared_phases(const Graph& graph, const Fusion& fusion) {
  constexpr std::size_t most_copies = 3;
  if (!contains(fusion.stored, shared_reason)) return std::nullopt;
  const auto count = static_cast<NodeId>(graph.nodes.size());
  const std::vector<bool> needed = find_needed(graph);
  const std::vector<bool> constant = find_constants(graph);
  // The phases and what follows them, up to each value that is stored in any case.
  std::vector<bool> is_copied(count);
  for (NodeId id = 0; id < count; id++) {
    const bool stays =
        constant[id] || is_opaque(graph[id]) || !(fusion.stored[id].empty() || fusion.stored[id] == shared_reason);
    is_copied[id] = !stays && (is_phase(graph[id]) ||
                               std::ranges::any_of(graph[id].args, [&](NodeId arg) { return is_copied[arg]; }));
  }
  std::vector<std::set<NodeId>> owners(count);
  for (NodeId id = count; id-- > 0;) {
    if (needed[id] && !is_copied[id]) owners[id] = {id};
    if (owners[id].size() > most_copies) return std::nullopt;
    for (const NodeId arg : graph[id].args) {
      if (is_copied[arg]) owners[arg].insert(owners[id].begin(), owners[id].end());
    }
  }

  std::map<std::pair<NodeId, NodeId>, NodeId> copies;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    NodeId added = 0;
    for (const NodeId owner : owners[id]) {
      for (std::size_t i = 0; i < node.args.size(); i++) {
        if (const NodeId arg = graph[id].args[i]; is_copied[arg]) node.args[i] = copies.at({arg, owner});
      }
      added = copies[{id, owner}] = builder.add(node);
    }
    return added;
  });
}

}  // namespace wavefuse::core
