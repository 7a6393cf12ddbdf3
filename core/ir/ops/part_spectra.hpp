#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// What an op::DelayLine takes for (rows, taps): the taps are cut into parts of one block, and each is transformed with
// as many zeros, and divided by that length. It gives (rows, stripes, parts, bins of a stripe). It is one operation
// because each chunk copies it.
struct PartSpectra {
  static constexpr Traits traits{"part_spectra", Role::compound, Pieces::never};
  static constexpr std::string_view title = "spectra of a filter's parts";
  static constexpr std::int64_t stripe_bytes = 128;
  std::int64_t block;

  void fields(auto visit) { visit("block", block); }
  bool operator==(const PartSpectra&) const = default;

  void infer(Site& site) const {
    const Node& taps = site.arg(0);
    site.expect(!is_integer(taps.dtype) && taps.rank() == 2, "rows of floating values");
    Node& node = site.node;
    node.dtype = complex_type(taps.dtype);
    const std::int64_t stripe = stripe_bytes / size_of(node.dtype);
    const std::int64_t bins = is_complex(taps.dtype) ? 2 * block : block + 1;
    node.shape = {taps.shape[0], ceil_div(bins, stripe), ceil_div(length_of(taps, 1), block), stripe};
    node.axes.assign(4, plain_axis());
  }

  void gradient(Backward& back) const { back.has_none("a filter on a pipe"); }

  std::vector<NodeId> lower(Builder& builder, const Node& node) const {
    const FftKind kind = is_complex(builder[node.args[0]].dtype) ? FftKind::forward : FftKind::real_forward;
    const NodeId scaled =
        builder.map(WF_MAP_MULTIPLY, {node.args[0], builder.scalar(0.5 / static_cast<double>(block))});
    const NodeId spectra = builder.fft(builder.pad(in_groups_of(builder, scaled, block), 2, 0, block), kind, {2});
    return {builder.transpose(in_groups_of(builder, spectra, length_of(node, 3)), {0, 2, 1, 3})};
  }

 private:
  // Makes two axes of the last, of which the inner has this length. Zeros fill it up.
  static NodeId in_groups_of(Builder& builder, NodeId x, std::int64_t length) {
    Shape shape = builder[x].shape;
    const std::int64_t count = shape.back().value();
    shape.back() = ceil_div(count, length);
    shape.emplace_back(length);
    return builder.reshape(builder.pad(x, -1, 0, floor_mod(-count, length)), shape);
  }
};

}  // namespace wavefuse::core::op
