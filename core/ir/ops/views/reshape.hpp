#pragma once

#include <numeric>

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// The same elements, in C order, in the shape that was asked for.
struct Reshape {
  static constexpr Traits traits{"reshape", Role::view, Pieces::adjusted};

  void fields(auto /*visit*/) {}
  bool operator==(const Reshape&) const = default;

  void infer(Site& site) const {
    const Shape shape = site.node.shape;
    const Extent count = element_count(site.arg(0).shape);
    if (!site.same(element_count(shape), count)) {
      reject(fmt::format("{} cannot be reshaped to {}", describe(site.arg(0)), to_string(shape)),
             count.known() ? fmt::format("the lengths must multiply to {}", count.value())
                           : "use 'frame' to cut a signal of unknown length into rows");
    }
    site.take_type(site.arg(0));
    site.node.shape = shape;
    site.node.axes = axes_in(site.graph, site.arg(0), shape);
  }

  void gradient(Backward& back) const { back.give(0, back.builder.reshape(back.gradient().id, back.arg_shape(0))); }

  ValueId element(Elements& elements, const NodeView& view, const Indices& at) const {
    return elements.argument(0, reshape_indices(at, sizes_of(view.node.shape), sizes_of(view.arg(0).shape)));
  }

  // Two axes match if as many elements come before each.
  std::optional<Links> links(const NodeView& view, int axis) const {
    const Sizes from = sizes_of(view.arg(0).shape);
    const Sizes to = sizes_of(view.node.shape);
    if (to[axis] == 1 || element_count(to) == 0) return std::nullopt;
    const Sizes from_strides = dense_strides(from);
    const std::int64_t stride = dense_strides(to)[axis];
    for (int own = 0; own < std::ssize(from); ++own) {
      if (from[own] == 1 || from[own] * from_strides[own] != to[axis] * stride) continue;
      const std::int64_t common = std::gcd(stride, from_strides[own]);
      return Links{Link{own, stride / common, from_strides[own] / common, 0, stride / common - 1}};
    }
    return std::nullopt;
  }

  Made cut(Piece& piece) const {
    NodeId& source = piece.node.args[0];
    if (count_of(piece.node) != count_of(piece.builder[source])) {
      const std::int64_t stride = dense_strides(sizes_of(piece.node.shape))[piece.axis];
      const std::int64_t given_stride = stride / piece.link.step * piece.link.per;
      const NodeId rows = piece.builder.reshape(source, {-1, piece.given.size() * given_stride});
      source = piece.placement.crop(rows, 1, piece.range.begin * stride - piece.given.begin * given_stride,
                                    piece.range.size() * stride);
    }
    return piece.keep();
  }

 private:
  // For each new axis, the old one that it is, or -1: one that has its length, and as many elements before it.
  static Axes whole_axes(const Shape& from, const Shape& to) {
    Axes found(to.size(), -1);
    Extent before_new = 1;
    std::size_t unused = 0;
    for (std::size_t axis = 0; axis < to.size(); before_new = before_new * to[axis++]) {
      Extent before_old = 1;
      for (std::size_t old = 0; old < from.size() && found[axis] < 0; before_old = before_old * from[old++]) {
        if (old < unused || before_old != before_new || from[old] != to[axis]) continue;
        found[axis] = static_cast<int>(old);
        unused = old + 1;
      }
    }
    return found;
  }

  // Axes that are split or joined lose their coordinates, but keep a transform's norm. A frequency axis that is put
  // together again, with only maps in between, is what it was.
  static std::vector<Axis> axes_in(const Graph& graph, const Node& source, const Shape& shape) {
    constexpr int furthest_back = 64;
    Axes whole = whole_axes(source.shape, shape);
    Axis changed = plain_axis();
    for (int old = 0; old < source.rank(); old++) {
      if (!contains(whole, old) && source.axes[old].norm != WF_NORM_NONE) changed.norm = source.axes[old].norm;
    }
    std::vector<Axis> axes;
    for (std::size_t i = 0; i < shape.size(); i++) {
      axes.push_back(whole[i] >= 0 ? source.axes[whole[i]] : shape[i] == 1 ? plain_axis() : changed);
    }

    const Node* earlier = &source;
    for (int step = 0; step < furthest_back && contains(whole, -1); step++) {
      const bool reshapes = earlier->as<Reshape>() != nullptr;
      if (!reshapes && earlier->role() != Role::map) break;
      const auto same_size = [&](NodeId id) {
        return reshapes || (!graph[id].weak && graph[id].shape == earlier->shape);
      };
      const auto next = std::ranges::find_if(earlier->args, same_size);
      if (next == earlier->args.end()) break;
      earlier = &graph[*next];
      const Axes restored = reshapes ? whole_axes(earlier->shape, shape) : Axes();
      for (std::size_t i = 0; i < restored.size(); i++) {
        if (whole[i] >= 0 || restored[i] < 0 || earlier->axes[restored[i]].frequency == 0) continue;
        axes[i] = earlier->axes[whole[i] = restored[i]];
      }
    }
    return axes;
  }
};

}  // namespace wavefuse::core::op
