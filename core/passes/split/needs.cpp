#include "passes/split/needs.hpp"

#include "ir/ops/input.hpp"

namespace wavefuse::core {

std::optional<Links> usable_links(const Sweep& sweep, NodeId id, int axis) {
  const Graph& graph = sweep.typical;
  if (graph[id].op->carries_along(axis) && !sweep.carries_state(id)) return std::nullopt;
  if (graph[id].as<op::Input>() != nullptr && sweep.flows[id].axis == axis) return Links();
  return links_along(graph, id, axis);
}

std::vector<NodeId> sources_of(const Graph& graph, const Product& product) {
  return product.cuts_arguments() ? graph[producer_of(graph, product.node)].args : std::vector{product.node};
}

std::vector<Need> find_needs(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                             const CarriedRange& carried_range) {
  std::vector<Need> needs(graph.nodes.size());
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Product& product = sweep.products[i];
    if (ranges[i].empty()) continue;
    for (const NodeId source : sources_of(graph, product)) add_need(needs, graph, source, product.axis, ranges[i]);
  }
  const LinksOf links_of = [&](NodeId id, int axis) { return usable_links(sweep, id, axis); };
  for (auto id = static_cast<NodeId>(needs.size()); id-- > 0;) {
    if (sweep.carries_state(id)) {
      const int axis = sweep.flows[id].axis;
      add_need(needs, graph, id, axis, carried_range(id, needs[id].empty() ? Range{} : needs[id].at(axis)));
    }
    pass_on_needs(needs, graph, id, links_of);
  }
  return needs;
}

}  // namespace wavefuse::core
