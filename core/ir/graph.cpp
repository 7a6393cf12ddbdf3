#include "ir/graph.hpp"

#include <algorithm>

#include "ir/ops/scalar.hpp"

namespace wavefuse::core {

std::string describe(const Node& node) { return std::string(name_of(node.dtype)) + to_string(node.shape); }

std::optional<Links> links_along(const Graph& graph, NodeId id, int axis) {
  return graph[id].op->links({graph, graph[id]}, axis);
}

Symbols symbols_of(const Node& node) {
  Symbols symbols = symbols_of(node.shape) | node.op->awaited_lengths();
  for (const auto& result : node.results) symbols |= symbols_of(result.second);
  for (const auto& region : node.regions) {
    for (const Node& inner : region->nodes) symbols |= symbols_of(inner);
  }
  return symbols;
}

Graph bind_length(Graph graph, std::int64_t length, Symbols which) {
  const auto bind = [&](Shape& shape) {
    for (Extent& extent : shape) extent = bound_count(extent, length, which);
  };
  for (Node& node : graph.nodes) {
    bind(node.shape);
    for (auto& result : node.results) bind(result.second);
    for (auto& region : node.regions) region = std::make_shared<const Graph>(bind_length(*region, length, which));
    if (std::optional<Operation> bound = node.op->bound(length, which)) {
      node.op = std::move(*bound);
      if (const auto value = node.op->fold({graph, node})) node.op = op::Scalar{*value};
    }
  }
  return graph;
}

void check_open_lengths(const Graph& graph, std::int64_t length, Symbols which) {
  std::vector<std::string> warnings;
  for (const Node& node : graph.nodes) {
    if (node.args.empty() || symbols_of(node.shape) != which) continue;
    Node again = node;
    Site site(graph, again, warnings, length);
    try {
      node.op->infer(site);
    } catch (Error& error) {
      if (node.stage >= 0) error.location = graph.stages[node.stage].location;
      throw;
    }
  }
}

}  // namespace wavefuse::core
