#pragma once

#include "ir/ops/views/gather.hpp"

namespace wavefuse::core::op {

// Takes a signal and float64 starts, and replaces the signal's last axis with (size, starts). Outside it, and for a
// start that is NaN, there are zeros. Where both come from a pipe it becomes a junction: see passes/workload.hpp.
struct Excerpt {
  static constexpr Traits traits{"excerpt", Role::compound, Pieces::alike};
  static constexpr std::string_view title = "excerpt";
  std::int64_t size;

  void fields(auto visit) { visit("size", size); }
  bool operator==(const Excerpt&) const = default;

  void infer(Site& site) const {
    const Node& signal = site.arg(0);
    const Node& starts = site.arg(1);
    if (size < 1 || signal.rank() == 0) reject(fmt::format("{} samples cannot be cut from {}", size, describe(signal)));
    if (starts.rank() != 1 || starts.dtype != DType::float64)
      reject(fmt::format("the starts must be real and have one axis, but they are {}", describe(starts)));
    site.take_type(signal);
    Node& node = site.node;
    node.shape.back() = size;
    node.axes.back().origin = 0;
    node.axes.back().wrap = node.axes.back().source_length = 0;
    node.shape.push_back(starts.shape[0]);
    node.axes.push_back(starts.axes[0]);
  }

  void gradient(Backward& back) const { back.has_none("events"); }

  // A look-up is clamped, so one zero at each end stands for all that lies outside.
  std::vector<NodeId> lower(Builder& builder, const Node& node) const {
    const NodeId within =
        builder.reshape(builder.map(WF_MAP_ADD, {builder.iota(size), builder.scalar(1.0)}), {size, 1});
    const NodeId places = builder.map(WF_MAP_ADD, {within, builder.map(WF_MAP_FLOOR, {node.args[1]})});
    return {builder.apply(Gather{node.rank() - 2}, {builder.pad(node.args[0], -1, 1, 1), places})};
  }

  std::optional<Links> links(const NodeView& view, int axis) const {
    if (axis == view.node.rank() - 2) return std::nullopt;
    return axis == view.node.rank() - 1 ? Links{std::nullopt, Link{0}} : Links{Link{axis}, std::nullopt};
  }
};

}  // namespace wavefuse::core::op
