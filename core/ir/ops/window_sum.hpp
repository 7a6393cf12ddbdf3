#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// For each place at least `reach` from both ends of an axis, the sum of the values `nearest` to `reach` away from it.
struct WindowSum {
  static constexpr Traits traits{"window_sum", Role::compound, Pieces::alike};
  static constexpr std::string_view title = "sliding sum";
  int axis;
  std::int64_t nearest;
  std::int64_t reach;

  void fields(auto visit) {
    visit("axis", axis);
    visit("nearest", nearest);
    visit("reach", reach);
  }
  bool operator==(const WindowSum&) const = default;

  void infer(Site& site) const {
    if (nearest < 0 || reach < nearest) reject(fmt::format("no window reaches from {} to {} away", nearest, reach));
    site.expect(site.arg(0).dtype == real_type(site.arg(0).dtype), "real floating values");
    site.take_type(site.arg(0));
    const Extent length = site.node.shape.at(axis) - Extent(reach) * 2;
    site.node.shape[axis] = is_negative(length) ? 0 : length;
    site.node.axes[axis] = sliced(site.node.axes[axis], reach, 1);
  }

  void gradient(Backward& back) const {
    back.give(0, back.builder.apply(*this, {back.cropped(back.gradient().id, axis, -2 * reach,
                                                         back.arg_shape(0)[axis].value() + 2 * reach)}));
  }

  std::vector<NodeId> lower(Builder& builder, const Node& node) const {
    NodeId cells = builder.frame(node.args[0], axis, 2 * reach + 1, 1);
    if (nearest > 0) {
      const NodeId offset = builder.map(WF_MAP_SUBTRACT, {builder.index(cells, axis + 1), builder.length(reach)});
      const NodeId distance = builder.map(WF_MAP_ABS, {offset});
      const NodeId counted = builder.map(WF_MAP_LESS, {builder.length(nearest - 1), distance});
      cells = builder.map(WF_MAP_WHERE, {counted, cells, builder.scalar(0.0)});
    }
    return {builder.reshape(builder.reduce(cells, ReduceOp::sum, {axis + 1}), node.shape)};
  }

  std::optional<Links> links(const NodeView& /*view*/, int along) const {
    return Links{Link{along, 1, 1, 0, along == axis ? 2 * reach : 0}};
  }
};

}  // namespace wavefuse::core::op
