#include <algorithm>

#include "ir/ops/input.hpp"
#include "ir/ops/reduce.hpp"
#include "passes/cut.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// Every tile runs one plan on addresses that move with it. So row n of a node must need row n of its arguments, and
// nothing may depend on where the tile lies. A step of its own may keep work memory that lanes can't share.
std::optional<Links> row_links(const Graph& graph, NodeId id, int axis) {
  const Node& node = graph[id];
  if (const auto* input = node.as<op::Input>()) return input->strides.empty() ? std::optional(Links()) : std::nullopt;
  if (node.args.empty() || node.role() == Role::step) return std::nullopt;
  const std::optional<Links> links = links_along(graph, id, axis);
  for (std::size_t i = 0; links && i < links->size(); i++) {
    const std::optional<Link>& link = (*links)[i];
    if (link && (*link != Link{0} || graph[node.args[i]].shape[0] != node.shape[0])) return std::nullopt;
  }
  return links;
}

// None unless each node is needed either by rows or whole, and nothing costly would be computed again for each tile.
std::optional<std::vector<Need>> needs_of_rows(const Graph& graph, const LinksOf& links_of, std::int64_t rows) {
  const std::vector<bool> constant = find_constants(graph);
  std::vector<Need> needs(graph.nodes.size());
  for (const NodeId id : graph.outputs) {
    if (graph[id].rank() == 0 || graph[id].shape[0] != graph[graph.outputs[0]].shape[0]) return std::nullopt;
    add_need(needs, graph, id, 0, {0, rows});
  }
  for (auto id = static_cast<NodeId>(needs.size()); id-- > 0;) {
    pass_on_needs(needs, graph, id, links_of);
    const bool is_light = graph[id].args.empty() || graph[id].role() == Role::map || is_view(graph[id]);
    // Its passes may be padded to four times that.
    const bool fits_table = is_phase(graph[id]) && 4 * bytes_of(graph[id]) <= table_limit_bytes;
    if (needs[id].size() > 1 || (needs[id].contains(whole_array) && !constant[id] && !is_light && !fits_table))
      return std::nullopt;
  }
  return needs;
}

// The cut's graph, with the original's input slots.
Graph with_original_slots(Cut cut, const Graph& original, const Tiles& tiles) {
  Graph& graph = cut.graph;
  const std::vector<NodeId> inputs = std::exchange(graph.inputs, std::vector<NodeId>(original.inputs.size(), -1));
  for (std::size_t i = 0; i < inputs.size(); i++) {
    op::Input input = *original[original.inputs[cut.inputs[i].id]].as<op::Input>();
    input.tiled = tiles.input_row_bytes[input.slot] > 0;
    graph.inputs[input.slot] = inputs[i];
    graph.nodes[inputs[i]].op = input;
  }
  for (std::size_t slot = 0; slot < graph.inputs.size(); slot++) {
    if (graph.inputs[slot] < 0) graph.inputs[slot] = Builder(graph).add(original[original.inputs[slot]]);
  }
  return std::move(graph);
}

}  // namespace

std::optional<std::pair<Graph, Tiles>> tile_for_cache(const Graph& graph, const Target& target, std::int64_t bytes) {
  if (graph.outputs.empty() || graph[graph.outputs[0]].rank() == 0 || !graph.carries.empty()) return std::nullopt;
  Tiles tiles{1, length_of(graph[graph.outputs[0]], 0)};
  const LinksOf links_of = [&](NodeId id, int axis) { return row_links(graph, id, axis); };
  const auto needs = tiles.total_rows > 1 ? needs_of_rows(graph, links_of, 1) : std::nullopt;
  if (!needs) return std::nullopt;
  const auto row_bytes = [&](NodeId id) {
    return (*needs)[id].contains(0) ? bytes_of(graph[id]) / tiles.total_rows : 0;
  };
  // The terms of a sum, such as a matrix product's, are never in memory.
  std::vector<bool> is_term(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    if (node.as<op::Reduce>() != nullptr && graph[node.args[0]].role() == Role::map) is_term[node.args[0]] = true;
  }
  std::int64_t widest = 1;
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    if (!is_view(graph[id]) && !is_term[id]) widest = std::max(widest, row_bytes(id));
  }
  if (widest > Tiles::most_bytes(target) || widest * tiles.total_rows < Tiles::fewest * Tiles::most_bytes(target))
    return std::nullopt;
  tiles.rows = std::max<std::int64_t>(bytes / widest, 1);
  tiles.rows = ceil_div(tiles.total_rows, tiles.count());
  for (const NodeId id : graph.inputs) tiles.input_row_bytes.push_back(row_bytes(id));
  for (const NodeId id : graph.outputs) tiles.output_row_bytes.push_back(row_bytes(id));

  // Every tile must be as well aligned as the first, for real elements that move in pairs.
  const auto has_odd_rows = [&](NodeId id) {
    return row_bytes(id) % (2 * size_of(graph[id].dtype)) != 0 && !is_complex(graph[id].dtype);
  };
  if (std::ranges::any_of(graph.inputs, has_odd_rows) || std::ranges::any_of(graph.outputs, has_odd_rows)) {
    if (tiles.total_rows % 2 != 0) return std::nullopt;
    tiles.rows += tiles.rows % 2;
  }

  tiles.lanes = Tiles::lanes_for(tiles.rows * widest, target);

  Cut cut;
  const std::map<NodeId, std::int64_t> no_state;
  Cutter cutter(graph, needs_of_rows(graph, links_of, tiles.rows).value(), links_of, no_state, cut);
  for (const NodeId id : graph.outputs) cutter.output(cutter.window(id, 0, {0, tiles.rows}));
  return std::pair(with_original_slots(std::move(cut), graph, tiles), tiles);
}

}  // namespace wavefuse::core
