#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Replaces an axis with two: the frames that start every `hop` samples, and the `size` samples of each.
struct Frame {
  static constexpr Traits traits{"frame", Role::view, Pieces::alike};
  int axis;
  std::int64_t size;
  std::int64_t hop;

  void fields(auto visit) {
    visit("axis", axis);
    visit("size", size);
    visit("hop", hop);
  }
  bool operator==(const Frame&) const = default;

  void infer(Site& site) const {
    if (size < 1 || hop < 1) reject(fmt::format("a frame's size and hop must be at least 1, not {} and {}", size, hop));
    site.take_type(site.arg(0));
    Node& node = site.node;
    const Extent frames = (node.shape.at(axis) - size) / hop + 1;
    node.shape[axis] = is_negative(frames) ? 0 : frames;
    node.shape.insert(node.shape.begin() + axis + 1, size);

    Axis within = node.axes[axis];
    within.origin = 0;
    within.wrap = 0;
    within.source_length = 0;
    node.axes[axis] = sliced(node.axes[axis], 0, hop);
    node.axes.insert(node.axes.begin() + axis + 1, within);
  }

  void gradient(Backward& back) const {
    Builder& builder = back.builder;
    if (count_of(back.node) == 0) return;
    // Overlap-add: hop m of the signal is the sum, over j, of hop j of frame m - j.
    const std::int64_t hops = ceil_div(size, hop);
    const auto shaped = [&](NodeId x, const Shape& middle) {
      Shape shape = back.arg_shape(0);
      shape.insert(shape.erase(shape.begin() + axis), middle.begin(), middle.end());
      return builder.reshape(x, shape);
    };
    NodeId pieces = back.cropped(back.gradient().id, axis + 1, 0, hops * hop);
    if (hops > 1) {
      // With zeros around the frames, those pieces lie hops - 1 apart.
      pieces = shaped(builder.pad(pieces, axis, hops - 1, hops - 1), {-1, hop});
      pieces = builder.slice(pieces, axis, hops - 1, length_of(builder[pieces], axis) - (hops - 1));
      pieces = builder.frame(pieces, axis, (hops - 1) * (hops - 1) + 1, hops);
      pieces = builder.reduce(builder.slice(pieces, axis + 1, 0, hops, hops - 1), ReduceOp::sum, {axis + 1});
    }
    back.give(0, back.cropped(shaped(pieces, {-1}), axis, 0, back.arg_shape(0)[axis].value()));
  }

  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& at) const {
    Indices own = moved(at, axis, at[axis] * hop + at[axis + 1]);
    own.erase(own.begin() + axis + 1);
    return elements.argument(0, own);
  }

  std::optional<Links> links(const NodeView& /*view*/, int along) const {
    if (along == axis + 1) return std::nullopt;
    if (along != axis) return Links{Link{along < axis ? along : along - 1}};
    return Links{Link{axis, hop, 1, 0, size - 1}};
  }
};

}  // namespace wavefuse::core::op
