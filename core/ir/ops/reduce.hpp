#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// The reduced axes stay, with length 1.
struct Reduce {
  static constexpr Traits traits{"reduce", Role::phase, Pieces::merged};
  ReduceOp op;
  Axes axes;  // ascending

  void fields(auto visit) {
    visit("op", op);
    visit("axes", axes);
  }
  bool operator==(const Reduce&) const = default;

  void infer(Site& site) const {
    const Node& source = site.arg(0);
    site.expect(!is_integer(source.dtype) && std::ranges::is_sorted(axes), "floating values and ascending axes");
    if (op != ReduceOp::sum && is_complex(source.dtype)) {
      reject(fmt::format("min and max need real values, not {}", describe(source)), "take the magnitude first");
    }
    site.take_type(source);
    for (const int axis : axes) {
      if (op != ReduceOp::sum && source.shape.at(axis) == 0) {
        reject(fmt::format("{} has no smallest or largest value along axis {}", describe(source), axis));
      }
      site.node.shape.at(axis) = 1;
      site.node.axes[axis] = plain_axis();
    }
  }

  void gradient(Backward& back) const {
    if (op == ReduceOp::sum) return back.give(0, back.gradient());
    // By place, since a value that is computed again may round differently. The first of equal ones gets it all.
    Builder& builder = back.builder;
    const NodeId x = (op == ReduceOp::max ? back.arg(0) : -back.arg(0)).id;
    const Expression chosen =
        Expression{builder, builder.argmax(x, axes)}.equals(Expression{builder, builder.places(x, axes)});
    back.give(0, Expression{builder, builder.cast(chosen.id, back.node.dtype)}.where(back.gradient(), 0));
  }

  std::optional<Links> links(const NodeView& view, int axis) const {
    return view.broadcasting_unless(contains(axes, axis), axis);
  }
  std::optional<ReduceOp> merge(int axis) const { return contains(axes, axis) ? std::optional(op) : std::nullopt; }
};

}  // namespace wavefuse::core::op
