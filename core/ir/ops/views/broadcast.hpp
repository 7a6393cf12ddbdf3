#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Repeats its argument to the shape that was asked for.
struct Broadcast {
  static constexpr Traits traits{"broadcast", Role::view, Pieces::alike};

  void fields(auto /*visit*/) {}
  bool operator==(const Broadcast&) const = default;

  void infer(Site& site) const {
    const Shape shape = site.node.shape;
    const Node& source = site.arg(0);
    bool fits = source.shape.size() <= shape.size();
    std::vector<Axis> axes(shape.size(), plain_axis());
    for (std::size_t from = 0, to = shape.size() - source.shape.size(); fits && to < shape.size(); from++, to++) {
      const bool kept = site.same(source.shape[from], shape[to]);
      if (kept) axes[to] = source.axes[from];
      fits = kept || source.shape[from] == 1;
    }
    if (!fits) reject(fmt::format("{} does not broadcast to {}", describe(source), to_string(shape)));
    site.take_type(source);
    site.node.shape = shape;
    site.node.axes = std::move(axes);
  }

  void gradient(Backward& back) const { back.give(0, back.gradient()); }

  ValueId element(Elements& elements, const NodeView& view, const Indices& at) const {
    return elements.argument(0, view.broadcast_at(0, at));
  }

  std::optional<Links> links(const NodeView& view, int axis) const { return view.broadcasting(axis); }
};

}  // namespace wavefuse::core::op
