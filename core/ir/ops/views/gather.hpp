#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// numpy.take of a table at real indices, which are rounded down and clamped.
struct Gather {
  static constexpr Traits traits{"gather", Role::view, Pieces::alike};
  int axis;

  void fields(auto visit) { visit("axis", axis); }
  bool operator==(const Gather&) const = default;

  void infer(Site& site) const {
    const Node& table = site.arg(0);
    const Node& indices = site.arg(1);
    if (is_complex(indices.dtype)) reject(fmt::format("indices must be real, not {}", describe(indices)));
    if (table.shape.at(axis) == 0) reject(fmt::format("nothing can be looked up in {}", describe(table)));
    site.take_type(table);
    Node& node = site.node;
    node.shape.insert(node.shape.erase(node.shape.begin() + axis), indices.shape.begin(), indices.shape.end());
    node.axes.insert(node.axes.erase(node.axes.begin() + axis), indices.axes.begin(), indices.axes.end());
  }

  void gradient(Backward& back) const {
    if (!back.wants(0)) return;
    Builder& builder = back.builder;
    const Shape shape = back.arg_shape(0);
    const Extent count = element_count(shape);
    const NodeId places = builder.cast(builder.reshape(builder.iota(count), shape), DType::float64);
    const NodeId sums =
        builder.scatter(back.gradient().id, builder.gather(places, back.arg(1).id, axis), count.value());
    back.give(0, builder.reshape(sums, shape));
  }

  ValueId element(Elements& elements, const NodeView& view, const Indices& at) const {
    const auto first = at.begin() + axis;
    const auto last = first + view.arg(1).rank();
    Indices own(at.begin(), first);
    own.push_back(Index::value_of(elements.argument(1, Indices(first, last)), length_of(view.arg(0), axis)));
    own.insert(own.end(), last, at.end());
    return elements.argument(0, own);
  }

  std::optional<Links> links(const NodeView& view, int along) const {
    const int rank = view.arg(1).rank();
    if (along >= axis && along < axis + rank) return Links{std::nullopt, Link{along - axis}};
    return Links{Link{along < axis ? along : along - rank + 1}, std::nullopt};
  }
};

}  // namespace wavefuse::core::op
