#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Axis i of the result is axis order[i] of the argument.
struct Transpose {
  static constexpr Traits traits{"transpose", Role::view, Pieces::alike};
  Axes order;

  void fields(auto visit) { visit("order", order); }
  bool operator==(const Transpose&) const = default;

  void infer(Site& site) const {
    const Node& source = site.arg(0);
    if (std::ssize(order) != source.rank()) {
      reject(fmt::format("transposing {} needs all of its {} axes, not {}", describe(source), source.rank(),
                         order.size()));
    }
    site.take_type(source);
    for (std::size_t i = 0; i < order.size(); i++) {
      site.node.shape[i] = source.shape.at(order[i]);
      site.node.axes[i] = source.axes[order[i]];
    }
  }

  void gradient(Backward& back) const {
    Axes inverse(order.size());
    for (int i = 0; i < std::ssize(order); i++) inverse[order[i]] = i;
    back.give(0, back.builder.transpose(back.gradient().id, inverse));
  }

  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& at) const {
    Indices own(at.size());
    for (std::size_t i = 0; i < at.size(); i++) own[order[i]] = at[i];
    return elements.argument(0, own);
  }

  std::optional<Links> links(const NodeView& /*view*/, int axis) const { return Links{Link{order[axis]}}; }
};

}  // namespace wavefuse::core::op
