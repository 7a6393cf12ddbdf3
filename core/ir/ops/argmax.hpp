#pragma once

#include <limits>

#include "ir/ops/map.hpp"
#include "ir/ops/materialize.hpp"
#include "ir/ops/reduce.hpp"

namespace wavefuse::core::op {

// Takes values, and their places as float64, which broadcast against them and rise in C order. Gives the least place
// that holds the largest value or a NaN, and then that value.
struct Argmax {
  static constexpr Traits traits{"argmax", Role::compound, Pieces::merged};
  static constexpr std::string_view title = "search";
  Axes axes;     // ascending
  Count places;  // each is a whole number below this

  void fields(auto visit) {
    visit("axes", axes);
    visit("places", places);
  }
  bool operator==(const Argmax&) const = default;

  void infer(Site& site) const {
    site.expect(site.arg(1).dtype == DType::float64, "places in double precision");
    largest().infer(site);
    Node& node = site.node;
    node.results = {{DType::float64, node.shape}, {node.dtype, node.shape}};
    node.dtype = DType::float64;
    node.quantity = WF_QUANTITY_UNKNOWN;
  }

  void gradient(Backward& back) const {
    if (!back.has_gradient(1)) return;
    const Expression place{back.builder, back.builder.result(back.id, 0)};
    back.give(0, place.equals(back.arg(1)).where(back.gradient(1), 0));
  }

  std::vector<NodeId> lower(Builder& builder, const Node& node) const {
    const bool packs = !is_double(builder[node.args[0]].dtype) && places.value() <= last_ranked_place;
    return packs ? in_one_pass(builder, node) : in_two_passes(builder, node);
  }

  std::vector<NodeId> in_one_pass(Builder& builder, const Node& node) const {
    const NodeId ranks =
        builder.apply(Map{ScalarOp::ranked}, {builder.cast(node.args[0], DType::float64), node.args[1]});
    const NodeId best = builder.apply(largest(), {ranks});
    const NodeId place = builder.apply(Map{ScalarOp::ranked_place}, {best});
    return {place, builder.cast(builder.apply(Map{ScalarOp::ranked_value}, {best}), DType::float32)};
  }

  std::vector<NodeId> in_two_passes(Builder& builder, const Node& node) const {
    // It looks for the element that equals the maximum, and two computations of one value may round differently.
    const NodeId x =
        builder.apply(Materialize{"a search reads its result twice", Materialize::Copy::if_computed}, {node.args[0]});
    const NodeId maximum = builder.apply(largest(), {x});
    const NodeId equal = builder.map(WF_MAP_EQUAL, {x, maximum});
    const NodeId found =
        builder.cast(builder.map(WF_MAP_OR, {equal, builder.map(WF_MAP_NOT_EQUAL, {x, x})}), DType::float64);
    const NodeId nowhere = builder.scalar(std::numeric_limits<double>::infinity());
    return {builder.reduce(builder.map(WF_MAP_WHERE, {found, node.args[1], nowhere}), ReduceOp::min, axes), maximum};
  }

  std::optional<Links> links(const NodeView& view, int axis) const { return largest().links(view, axis); }
  std::optional<ReduceOp> merge(int axis) const { return largest().merge(axis); }

 private:
  Reduce largest() const { return {ReduceOp::max, axes}; }
};

}  // namespace wavefuse::core::op
