#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Takes values and real bin numbers, of one shape, and gives the sum in each of `count` bins.
struct Scatter {
  static constexpr Traits traits{"scatter", Role::step, Pieces::merged};
  static constexpr std::string_view title = "binned sum";
  std::int64_t count;

  void fields(auto visit) { visit("count", count); }
  bool operator==(const Scatter&) const = default;

  void infer(Site& site) const {
    const Node& values = site.arg(0);
    const Node& bins = site.arg(1);
    if (is_complex(bins.dtype)) reject(fmt::format("bin numbers must be real, not {}", describe(bins)));
    site.expect(values.shape == bins.shape && !is_integer(values.dtype) && !is_integer(bins.dtype),
                "floating arguments of one shape");
    site.broadcast_arguments();
    site.node.dtype = values.dtype;
    site.node.shape = {count};
    site.node.axes = {plain_axis()};
  }

  void gradient(Backward& back) const {
    if (!back.wants(0) || count == 0) return;
    const Expression bins = back.arg(1);
    const Expression inside = bins.number(0).map(WF_MAP_LESS_EQUAL, bins) * (bins < static_cast<double>(count));
    back.give(0, inside.where(Expression{back.builder, back.builder.gather(back.gradient().id, bins.id, 0)}, 0));
  }

  std::optional<Links> links(const NodeView& /*view*/, int /*axis*/) const { return std::nullopt; }
  std::optional<ReduceOp> merge(int /*axis*/) const { return ReduceOp::sum; }
};

}  // namespace wavefuse::core::op
