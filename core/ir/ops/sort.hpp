#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Sorts along the last axis, upwards, with NaN last.
struct Sort {
  static constexpr Traits traits{"sort", Role::step, Pieces::alike};
  static constexpr std::string_view title = "sort";

  void fields(auto /*visit*/) {}
  bool operator==(const Sort&) const = default;

  void infer(Site& site) const {
    const Node& source = site.arg(0);
    site.expect(source.rank() > 0 && (source.dtype == DType::int64 || source.dtype == real_type(source.dtype)),
                "rows of real values or int64");
    site.take_type(source);
    site.node.axes.back() = plain_axis();
  }

  void gradient(Backward& back) const { back.has_none("a sort"); }

  std::optional<Links> links(const NodeView& view, int axis) const {
    return view.broadcasting_unless(axis == view.node.rank() - 1, axis);
  }
};

}  // namespace wavefuse::core::op
