#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Lays its arguments end to end. A piece reads only those that it overlaps.
struct Concat {
  static constexpr Traits traits{"concat", Role::join, Pieces::alike};
  int axis;

  void fields(auto visit) { visit("axis", axis); }
  bool operator==(const Concat&) const = default;

  void infer(Site& site) const {
    Node& node = site.node;
    site.take_type(site.arg(0));
    node.shape.at(axis) = 0;
    for (const NodeId id : node.args) {
      const Node& part = site.graph[id];
      site.expect(part.dtype == node.dtype, "arguments of one dtype");
      bool fits = part.rank() == node.rank();
      for (int i = 0; fits && i < node.rank(); i++) fits = i == axis || site.same(part.shape[i], node.shape[i]);
      if (!fits) {
        reject(fmt::format("{} and {} cannot be joined along axis {}", describe(site.arg(0)), describe(part), axis),
               "their other axes must have equal lengths");
      }
      node.shape[axis] = node.shape[axis] + part.shape[axis];
      node.weak = node.weak && part.weak;
      for (int i = 0; i < node.rank(); i++) site.merge_axis(node.axes[i], part.axes[i]);
    }
  }

  void gradient(Backward& back) const {
    Extent start = 0;
    for (std::size_t i = 0; i < back.node.args.size(); start = start + back.arg_shape(i++)[axis]) {
      back.give(i, back.builder.slice(back.gradient().id, axis, start, back.arg_shape(i)[axis]));
    }
  }

  // Each part is read at a clamped index, so that it can be computed before it is known to be needed.
  ValueId element(Elements& elements, const NodeView& view, const Indices& at, std::size_t part = 0,
                  std::int64_t start = 0) const {
    const std::int64_t length = length_of(view.arg(part), axis);
    const Index local = at[axis] - start;
    const std::optional<bool> inside = part + 1 == view.node.args.size() ? true : lies_within(local, length);
    if (inside == false) return element(elements, view, at, part + 1, start + length);
    const ValueId value = elements.argument(part, moved(at, axis, clamp(local, 0, length - 1)));
    if (inside) return value;
    return elements.select(local, length, value, element(elements, view, at, part + 1, start + length));
  }

  std::optional<Links> links(const NodeView& view, int along) const {
    if (along != axis) return view.broadcasting(along);
    Links links;
    std::int64_t before = 0;
    for (const NodeId part : view.node.args) {
      links.emplace_back(Link::delayed(axis, before));
      before += length_of(view.graph[part], axis);
    }
    return links;
  }
};

}  // namespace wavefuse::core::op
