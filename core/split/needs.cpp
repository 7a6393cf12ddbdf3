#include "split/needs.hpp"

namespace wavefuse::core {
namespace {

void add_need(std::vector<Need>& needs, const Graph& graph, NodeId id, int axis, Range range) {
  if (axis != whole_array) range = overlap(range, {0, length_of(graph[id], axis)});
  if (!range.empty()) needs[id][axis] = hull(needs[id][axis], range);
}

// One call computes all of a custom operation's outputs, so they share a range.
void join_outputs(std::vector<Need>& needs, const Graph& graph, NodeId last) {
  const auto* custom = graph[last].as<op::Custom>();
  for (NodeId id = last - 1; custom != nullptr && id >= 0; --id) {
    const auto* other = graph[id].as<op::Custom>();
    if (other == nullptr || other->code != custom->code || graph[id].args != graph[last].args) return;
    for (auto& [axis, range] : needs[last]) {
      if (needs[id].contains(axis)) range = hull(range, needs[id][axis]);
    }
    for (const auto& [axis, range] : needs[last]) needs[id][axis] = range;
  }
}

}  // namespace

std::optional<Links> usable_links(const Sweep& sweep, NodeId id, int axis) {
  const Graph& graph = sweep.typical;
  const auto* scan = graph[id].as<op::Scan>();
  if (scan != nullptr && scan->axis == axis && !sweep.carries_state(id)) return std::nullopt;
  if (graph[id].as<op::Input>() != nullptr && sweep.flows[id].axis == axis) return Links();
  return links_along(graph, id, axis);
}

std::vector<NodeId> sources_of(const Graph& graph, const Product& product) {
  return product.is_partial() ? graph[product.node].args : std::vector{product.node};
}

bool is_local_maximum(const Sweep& sweep, NodeId id) {
  return std::any_of(sweep.products.begin(), sweep.products.end(), [&](const Product& product) {
    return product.kind == Product::Kind::search && searched_maximum(sweep.graph, product.node) == id;
  });
}

std::vector<Need> find_needs(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                             const ScanRange& scan_range) {
  constexpr Range all{0, 1};
  std::vector<Need> needs(graph.nodes.size());
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const Product& product = sweep.products[i];
    for (const NodeId source : sources_of(graph, product)) add_need(needs, graph, source, product.axis, ranges[i]);
  }

  for (auto id = static_cast<NodeId>(needs.size()); id-- > 0;) {
    const std::vector<NodeId>& args = graph[id].args;
    Need& need = needs[id];
    if (sweep.carries_state(id)) {
      const int axis = sweep.flows[id].axis;
      add_need(needs, graph, id, axis, scan_range(id, need.empty() ? Range{} : need.at(axis)));
    }
    join_outputs(needs, graph, id);
    for (const auto& [axis, range] : Need(need)) {
      if (axis == whole_array) continue;
      const std::optional<Links> links = usable_links(sweep, id, axis);
      if (!links) need[whole_array] = all;
      for (std::size_t i = 0; links && i < links->size(); ++i) {
        const std::optional<Link>& link = (*links)[i];
        add_need(needs, graph, args[i], link ? link->axis : whole_array, link ? link->needed(range) : all);
      }
    }
    if (!need.contains(whole_array) || is_local_maximum(sweep, id)) continue;
    for (const NodeId arg : args) add_need(needs, graph, arg, whole_array, all);
  }
  return needs;
}

}  // namespace wavefuse::core
