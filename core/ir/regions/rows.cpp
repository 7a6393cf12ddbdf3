#include "ir/regions/rows.hpp"

#include "ir/ops/custom.hpp"
#include "ir/ops/input.hpp"

namespace wavefuse::core {

std::optional<std::vector<int>> find_row_axes(const Node& loop, int axis) {
  const Graph& body = *loop.regions[0];
  std::vector<std::optional<int>> axes(body.nodes.size());
  const auto assign = [&](NodeId id, int own) { return own == std::exchange(axes[id], own).value_or(own); };
  for (std::size_t i = 0; i < body.outputs.size(); i++) {
    const Node& value = body[body.outputs[i]];
    const int own = value.rank() > axis && value.shape[axis] == loop.shape[axis] ? axis : shared_by_rows;
    if (!assign(body.outputs[i], own) || !assign(body.inputs[i], own)) return std::nullopt;
  }
  std::vector<int> found(axes.size());
  for (auto id = static_cast<NodeId>(axes.size()); id-- > 0;) {
    const Node& node = body[id];
    const int own = found[id] = axes[id].value_or(shared_by_rows);
    if (node.as<op::Input>() != nullptr) continue;
    const std::optional<Links> links = own == shared_by_rows ? Links(node.args.size()) : links_along(body, id, own);
    // A plugin's own code is told where its piece lies.
    const bool placed = own != shared_by_rows && (node.op->carries_along(own) || node.as<op::Custom>() != nullptr);
    if (!links || placed) return std::nullopt;
    for (std::size_t i = 0; i < node.args.size(); i++) {
      const std::optional<Link>& link = (*links)[i];
      if (link && (*link != Link{link->axis} || body[node.args[i]].shape[link->axis] != node.shape[own]))
        return std::nullopt;
      if (!assign(node.args[i], link ? link->axis : shared_by_rows)) return std::nullopt;
    }
  }
  return found;
}

Graph with_rows(const Graph& body, const std::vector<int>& row_axes, std::int64_t count, Placement& placement) {
  Graph narrow;
  Builder builder(narrow);
  std::vector<NodeId> renamed;
  for (NodeId id = 0; id < std::ssize(body.nodes); id++) {
    Piece piece{builder, placement, body[id], row_axes[id], {0, count}, {}, {0, count}};
    for (NodeId& arg : piece.node.args) {
      if (row_axes[arg] != shared_by_rows) piece.link.axis = row_axes[arg];
      arg = renamed[arg];
    }
    if (piece.axis != shared_by_rows) resize(piece.node, piece.axis, count);
    renamed.push_back((piece.axis == shared_by_rows ? piece.keep() : body[id].op->cut(piece)).node);
  }
  for (const NodeId id : body.inputs) narrow.inputs.push_back(renamed[id]);
  for (const NodeId id : body.outputs) narrow.outputs.push_back(renamed[id]);
  return narrow;
}

}  // namespace wavefuse::core
