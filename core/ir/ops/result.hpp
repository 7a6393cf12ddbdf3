#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// One of a node's several results. If it has the shape of the first, or of the node's first argument, it has that one's
// axes.
struct Result {
  static constexpr Traits traits{"result", Role::result, Pieces::adjusted};
  int index;

  void fields(auto visit) { visit("index", index); }
  bool operator==(const Result&) const = default;

  void infer(Site& site) const {
    const Node& producer = site.arg(0);
    site.expect(index >= 0 && index < std::ssize(producer.results), "a node that has such a result");
    const auto& [dtype, shape] = producer.results[index];
    const Node& like = shape == producer.shape || producer.args.empty() ? producer : site.graph[producer.args[0]];
    if (shape == like.shape) {
      site.take_type(like);
    } else {
      site.node.shape = shape;
      site.node.axes.assign(shape.size(), plain_axis());
    }
    site.node.dtype = dtype;
    site.node.weak = false;
    site.node.quantity = WF_QUANTITY_UNKNOWN;
  }

  std::optional<Links> links(const NodeView& view, int axis) const {
    const Node& producer = view.arg(0);
    if (axis >= producer.rank() || producer.shape[axis] != view.node.shape[axis]) return std::nullopt;
    return Links{Link{axis}};
  }

  Made cut(Piece& piece) const { return {piece.builder.result(piece.node.args[0], index), piece.given.begin}; }
};

}  // namespace wavefuse::core::op
