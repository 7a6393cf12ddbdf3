#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// numpy.roll
struct Roll {
  static constexpr Traits traits{"roll", Role::view, Pieces::alike};
  int axis;
  std::int64_t shift;

  void fields(auto visit) {
    visit("axis", axis);
    visit("shift", shift);
  }
  bool operator==(const Roll&) const = default;

  void infer(Site& site) const {
    site.take_type(site.arg(0));
    site.node.axes.at(axis) = rolled(site.node.axes.at(axis), shift, length_of(site.node, axis));
  }

  void gradient(Backward& back) const { back.give(0, back.builder.roll(back.gradient().id, axis, -shift)); }

  ValueId element(Elements& elements, const NodeView& view, const Indices& at) const {
    return elements.argument(0, moved(at, axis, (at[axis] - shift) % length_of(view.node, axis)));
  }

  std::optional<Links> links(const NodeView& view, int along) const {
    return view.broadcasting_unless(along == axis, along);
  }
};

}  // namespace wavefuse::core::op
