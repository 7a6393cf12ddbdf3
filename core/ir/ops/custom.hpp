#pragma once

#include "ir/rules.hpp"
#include "wavefuse/abi/custom.h"

namespace wavefuse::core {

// A plugin's own code. `library` keeps it loaded.
struct CustomCode {
  CustomCode(const wf_custom& table, std::shared_ptr<const void> library) : table(table), library(std::move(library)) {}
  CustomCode(const CustomCode&) = delete;
  CustomCode& operator=(const CustomCode&) = delete;
  ~CustomCode() {
    if (table.release != nullptr) table.release(table.state);
  }

  wf_custom table;
  std::shared_ptr<const void> library;
};

// Whether all of a node's arguments and results have the same length along an axis.
inline bool shares_axis(const NodeView& view, int axis) {
  const Node& node = view.node;
  const auto shares = [&](const Shape& shape) { return std::ssize(shape) > axis && shape[axis] == node.shape[axis]; };
  return axis >= 0 && axis < node.rank() && !node.args.empty() &&
         std::ranges::all_of(node.args, [&](NodeId arg) { return shares(view.graph[arg].shape); }) &&
         std::ranges::all_of(node.results, [&](const auto& result) { return shares(result.second); });
}

namespace op {

// A call of a plugin's host function or CUDA launch, with the results that were asked for.
struct Custom {
  static constexpr Traits traits{"custom", Role::step, Pieces::adjusted};
  static constexpr std::string_view title = "plugin's own code";
  std::shared_ptr<const CustomCode> code;
  int split_axis = -1;
  std::shared_ptr<const std::int64_t> split_offset;  // changes between runs, so a CUDA graph must not record the call

  void fields(auto visit) {
    visit("host", code->table.host != nullptr);
    visit("cuda", code->table.cuda != nullptr);
    if (split_axis >= 0) visit("split_axis", split_axis);
  }
  bool operator==(const Custom&) const = default;

  void infer(Site& site) const {
    if (code->table.host == nullptr && code->table.cuda == nullptr) {
      reject("a custom operation needs a host function, a CUDA function or both");
    }
    if (site.node.args.empty() || site.arg(0).shape != site.node.shape) return;
    site.node.axes = site.arg(0).axes;
    site.node.inverse_points = site.arg(0).inverse_points;
  }

  void gradient(Backward& back) const { back.has_none("a plugin's own code"); }

  std::optional<Links> links(const NodeView& view, int axis) const {
    const wf_custom& table = code->table;
    if ((table.splittable_axes >> axis & 1) == 0 || !shares_axis(view, axis)) return std::nullopt;
    return Links(view.node.args.size(), Link{axis, 1, 1, -table.overlap_before[axis], table.overlap_after[axis]});
  }

  // It gives as many indices as it reads, of which those near a cut are discarded.
  Made cut(Piece& piece) const {
    piece.node.op = Custom{code, piece.axis, piece.placement.offset(piece.given.begin)};
    resize(piece.node, piece.axis, piece.given.size());
    return {piece.keep().node, piece.given.begin};
  }
};

}  // namespace op
}  // namespace wavefuse::core
