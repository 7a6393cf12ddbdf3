#pragma once

#include <numeric>

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// A batched matrix product. Takes (..., m, k) and (..., n, k) with equal leading axes, and gives (..., m, n).
struct Contract {
  static constexpr Traits traits{"contract", Role::compound, Pieces::alike};
  static constexpr std::string_view title = "matrix product";

  void fields(auto /*visit*/) {}
  bool operator==(const Contract&) const = default;

  void infer(Site& site) const {
    const Node& a = site.arg(0);
    const Node& b = site.arg(1);
    site.expect(a.rank() >= 2 && a.rank() == b.rank() && a.shape.back() == b.shape.back() &&
                    std::equal(a.shape.begin(), a.shape.end() - 2, b.shape.begin()),
                "matrices with equally many terms, in equal batches");
    site.expect(!is_integer(a.dtype) && !is_integer(b.dtype) && is_double(a.dtype) == is_double(b.dtype),
                "floating arguments of one precision");
    site.take_type(a);
    Node& node = site.node;
    node.dtype = floating_type(is_complex(a.dtype) || is_complex(b.dtype), is_double(a.dtype));
    node.quantity = WF_QUANTITY_UNKNOWN;
    node.shape.back() = b.shape[b.rank() - 2];
    node.axes.back() = b.axes[b.rank() - 2];
  }

  void gradient(Backward& back) const {
    Builder& builder = back.builder;
    Axes swapped(back.node.shape.size());
    std::iota(swapped.begin(), swapped.end(), 0);
    std::swap(swapped.back(), swapped[swapped.size() - 2]);
    for (const int i : {0, 1}) {
      const NodeId rows = i == 0 ? back.gradient().id : builder.transpose(back.gradient().id, swapped);
      back.give(i, builder.apply(*this, {rows, builder.transpose(back.arg(1 - i).conj().id, swapped)}));
    }
  }

  std::vector<NodeId> lower(Builder& builder, const Node& node) const {
    const auto with_axis_at = [&](NodeId x, int from_end) {
      Shape shape = builder[x].shape;
      shape.insert(shape.end() - from_end, 1);
      return builder.reshape(x, shape);
    };
    const NodeId rows = with_axis_at(node.args[0], 1);
    const NodeId products = builder.map(WF_MAP_MULTIPLY, {rows, with_axis_at(node.args[1], 2)});
    return {builder.reshape(builder.reduce(products, ReduceOp::sum, {-1}), node.shape)};
  }

  std::optional<Links> links(const NodeView& view, int axis) const {
    const int rows = view.node.rank() - 2;
    if (axis < rows) return Links(2, Link{axis});
    return axis == rows ? Links{Link{rows}, std::nullopt} : Links{std::nullopt, Link{rows}};
  }
};

}  // namespace wavefuse::core::op
