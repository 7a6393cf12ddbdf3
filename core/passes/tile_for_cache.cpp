#include <algorithm>

#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// All lanes' tiles must fit at once, and a cache in two halves keeps some lines in both.
constexpr std::int64_t tiles_in_cache = 6;

enum class Role : std::uint8_t { unused, by_row, shared };

bool leaves_first_axis(const Node& node) {
  const auto spares = [](const Axes& axes) { return std::count(axes.begin(), axes.end(), 0) == 0; };
  return std::visit(
      [&](const auto& op) {
        using Op = std::decay_t<decltype(op)>;
        if constexpr (std::is_same_v<Op, op::Input>) return op.strides.empty();
        if constexpr (std::is_same_v<Op, op::Transpose>) return op.order[0] == 0;
        if constexpr (std::is_same_v<Op, op::Scan> || std::is_same_v<Op, op::Gather>) return false;
        if constexpr (requires { op.axes; }) return spares(op.axes);
        if constexpr (requires { op.axis; }) return op.axis != 0;
        return std::is_same_v<Op, op::Map> || std::is_same_v<Op, op::Broadcast> || std::is_same_v<Op, op::Reshape>;
      },
      node.op);
}

std::optional<std::vector<Role>> find_roles(const Graph& graph, const Extent& rows) {
  const std::vector<bool> constant = find_constants(graph);
  std::vector<Role> roles(graph.nodes.size(), Role::unused);
  for (const NodeId id : graph.outputs) roles[id] = Role::by_row;
  for (std::size_t id = roles.size(); id-- > 0;) {
    const Node& node = graph.nodes[id];
    const bool broadcasts =
        node.as<op::Map>() != nullptr || node.as<op::Broadcast>() != nullptr || node.as<op::Convolve>() != nullptr;
    if (roles[id] == Role::unused) continue;
    if (roles[id] == Role::by_row && (node.rank() == 0 || node.shape[0] != rows || !leaves_first_axis(node)))
      return std::nullopt;
    // What all rows share would be computed again for each tile.
    if (roles[id] == Role::shared && !constant[id] &&
        (is_phase(node) || is_opaque(node) || node.as<op::Convolve>() != nullptr))
      return std::nullopt;
    for (const NodeId arg : node.args) {
      const bool repeated =
          broadcasts && (graph[arg].rank() < node.rank() || (node.rank() > 0 && graph[arg].shape[0] == 1));
      const Role role = repeated ? Role::shared : roles[id];
      if (roles[arg] != Role::unused && roles[arg] != role) return std::nullopt;
      roles[arg] = role;
    }
  }
  return roles;
}

}  // namespace

std::optional<std::pair<Graph, Tiles>> tile_for_cache(const Graph& graph, const DeviceLimits& limits) {
  if (graph.outputs.empty() || graph[graph.outputs[0]].rank() == 0) return std::nullopt;
  Tiles tiles{1, graph[graph.outputs[0]].shape[0].value()};
  const auto roles = tiles.total_rows > 1 ? find_roles(graph, tiles.total_rows) : std::nullopt;
  if (!roles) return std::nullopt;
  const auto row_bytes = [&](NodeId id) {
    return (*roles)[id] == Role::by_row ? bytes_of(graph[id]) / tiles.total_rows : 0;
  };
  std::int64_t widest = 1;
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    if (!is_view(graph[id])) widest = std::max(widest, row_bytes(id));
  }
  if (widest > limits.cache_bytes / tiles_in_cache || widest * tiles.total_rows < 2 * limits.cache_bytes)
    return std::nullopt;
  tiles.rows = std::max<std::int64_t>(limits.cache_bytes / tiles_in_cache * 3 / 4 / widest, 1);
  tiles.rows = ceil_div(tiles.total_rows, tiles.count());
  for (const NodeId id : graph.inputs) tiles.input_row_bytes.push_back(row_bytes(id));
  for (const NodeId id : graph.outputs) tiles.output_row_bytes.push_back(row_bytes(id));

  // Every tile must be as well aligned as the first, for real elements that move in pairs.
  const auto has_odd_rows = [&](NodeId id) {
    return row_bytes(id) % (2 * size_of(graph[id].dtype)) != 0 && !is_complex(graph[id].dtype);
  };
  if (std::any_of(graph.inputs.begin(), graph.inputs.end(), has_odd_rows) ||
      std::any_of(graph.outputs.begin(), graph.outputs.end(), has_odd_rows)) {
    if (tiles.total_rows % 2 != 0) return std::nullopt;
    tiles.rows += tiles.rows % 2;
  }
  Graph tile = graph;
  for (std::size_t id = 0; id < tile.nodes.size(); id++) {
    if ((*roles)[id] == Role::by_row) tile.nodes[id].shape[0] = tiles.rows;
  }
  return std::pair(std::move(tile), std::move(tiles));
}

}  // namespace wavefuse::core
