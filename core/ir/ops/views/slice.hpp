#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Elements start + i * step, for i < count.
struct Slice {
  static constexpr Traits traits{"slice", Role::view, Pieces::adjusted};
  int axis;
  Extent start;
  Count count;
  std::int64_t step;

  void fields(auto visit) {
    visit("axis", axis);
    visit("start", start);
    visit("count", count);
    visit("step", step);
  }
  bool operator==(const Slice&) const = default;

  void infer(Site& site) const {
    if (step == 0) reject("a slice's step cannot be 0");
    const Node& source = site.arg(0);
    for (const Extent& end : {start, start + (count - 1) * step}) {
      if (count != 0 && count.known() && (is_negative(end) || is_negative(source.shape.at(axis) - end - 1))) {
        reject(fmt::format("a slice reaches outside axis {} of {}", axis, describe(source)));
      }
    }
    site.take_type(source);
    site.node.shape.at(axis) = count;
    site.node.axes[axis] = sliced(source.axes[axis], start.known() ? start.value() : 0, step);
  }

  void gradient(Backward& back) const {
    const NodeId g = back.gradient().id;
    const NodeId ascending = back.spread(step < 0 ? back.reversed(g, axis) : g, axis, std::abs(step));
    const std::int64_t lowest = start.value() + (step < 0 ? (length_of(back.node, axis) - 1) * step : 0);
    back.give(0, back.cropped(ascending, axis, -lowest, back.arg_shape(0)[axis].value()));
  }

  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& at) const {
    return elements.argument(0, moved(at, axis, at[axis] * step + start.value()));
  }

  std::optional<Links> links(const NodeView& view, int along) const {
    if (along != axis || step < 0) return view.broadcasting_unless(along == axis, along);
    return Links{Link{axis, step, 1, start.value(), start.value()}};
  }

  Made cut(Piece& piece) const {
    if (piece.axis == axis) piece.node.op = Slice{axis, 0, Extent(piece.range.size()), step};
    return piece.keep();
  }
};

}  // namespace wavefuse::core::op
