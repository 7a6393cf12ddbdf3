#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Adds zeros at both ends of an axis.
struct Pad {
  static constexpr Traits traits{"pad", Role::join, Pieces::adjusted};
  int axis;
  Extent before;
  Count after;

  void fields(auto visit) {
    visit("axis", axis);
    visit("before", before);
    visit("after", after);
  }
  bool operator==(const Pad&) const = default;

  void infer(Site& site) const {
    if (is_negative(before) || is_negative(after))
      reject("padding cannot be negative", "use 'slice' to remove samples");
    site.take_type(site.arg(0));
    site.node.shape.at(axis) = site.node.shape[axis] + before + after;
    site.node.axes[axis] = padded(site.node.axes[axis], before.known() ? before.value() : 0);
  }

  void gradient(Backward& back) const {
    back.give(0, back.builder.slice(back.gradient().id, axis, before, back.arg_shape(0)[axis]));
  }

  // The argument is read at a clamped index, so that it can be computed before it is known to be needed.
  ValueId element(Elements& elements, const NodeView& view, const Indices& at) const {
    const std::int64_t length = length_of(view.arg(0), axis);
    const Index local = at[axis] - before.value();
    const std::optional<bool> inside = lies_within(local, length);
    if (inside == false) return elements.literal(0);
    const ValueId value = elements.argument(0, moved(at, axis, clamp(local, 0, length - 1)));
    return inside ? value : elements.select(local, length, value, elements.literal(0));
  }

  std::optional<Links> links(const NodeView& view, int along) const {
    return along == axis ? Links{Link::delayed(axis, before.value())} : view.broadcasting(along);
  }

  Made cut(Piece& piece) const {
    return piece.axis == axis ? Made{piece.node.args[0], piece.given.begin + before.value()} : piece.keep();
  }
};

}  // namespace wavefuse::core::op
