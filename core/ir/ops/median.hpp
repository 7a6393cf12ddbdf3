#pragma once

#include "ir/ops/materialize.hpp"
#include "ir/ops/sort.hpp"

namespace wavefuse::core::op {

// The median of each box that lies wholly inside the array. A NaN in a box gives NaN, and an even count the mean of the
// middle two. Every target has a step for a box that is not small and that slides.
struct Median {
  static constexpr Traits traits{"median", Role::compound, Pieces::alike};
  static constexpr std::string_view title = "median";
  Sizes box;  // a length for each axis

  void fields(auto visit) { visit("box", box); }
  bool operator==(const Median&) const = default;

  void infer(Site& site) const {
    const Node& source = site.arg(0);
    if (std::ssize(box) != source.rank() || std::ranges::any_of(box, [](std::int64_t n) { return n < 1; })) {
      reject(fmt::format("{} has no medians in boxes of {}", describe(source), to_string(shape_of(box))));
    }
    site.expect(source.dtype == real_type(source.dtype), "real floating values");
    site.take_type(source);
    for (int axis = 0; axis < source.rank(); axis++) {
      const Extent length = source.shape[axis] - (box[axis] - 1);
      site.node.shape[axis] = is_negative(length) ? 0 : length;
      site.node.axes[axis] = sliced(source.axes[axis], box[axis] / 2, 1);
    }
  }

  void gradient(Backward& back) const { back.has_none("a median"); }

  // A network of minima and maxima is then the quickest, and it fuses.
  bool is_small() const { return element_count(box) <= 27; }
  bool slides(const Node& node) const {
    for (int axis = 0; axis < node.rank(); axis++) {
      if (box[axis] > 1 && node.shape[axis] != 1) return true;
    }
    return false;
  }

  // From a box's first cell to each, in an array with these strides.
  static Sizes cell_offsets(const Sizes& box, const Sizes& strides) {
    Sizes offsets{0};
    offsets.reserve(element_count(box));
    for (std::size_t axis = box.size(); axis-- > 0;) {
      const std::int64_t count = std::ssize(offsets);
      for (std::int64_t i = 0; i < count * (box[axis] - 1); i++) offsets.push_back(offsets[i] + strides[axis]);
    }
    return offsets;
  }

  // The pairs that Batcher's odd-even merges put in order, one after another.
  static std::vector<std::pair<std::size_t, std::size_t>> network(std::size_t count) {
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t run = 1; run < count; run *= 2) {
      for (std::size_t gap = run; gap > 0; gap /= 2) {
        for (std::size_t i = gap % run; i + gap < count; i++) {
          if ((i - gap % run) / gap % 2 == 0 && i / (2 * run) == (i + gap) / (2 * run)) pairs.emplace_back(i, i + gap);
        }
      }
    }
    return pairs;
  }

  std::vector<NodeId> lower(Builder& builder, const Node& node) const {
    if (count_of(node) == 0) return {builder.zeros(node.dtype, node.shape)};
    return {is_small() ? by_network(builder, node) : by_sorting(builder, node)};
  }

  std::optional<Links> links(const NodeView& /*view*/, int axis) const {
    return Links{Link{axis, 1, 1, 0, box[axis] - 1}};
  }

 private:
  template <class Ranked>
  NodeId middle(Builder& builder, const Ranked& at_rank) const {
    const std::int64_t cells = element_count(box);
    if (cells % 2 == 1) return at_rank(cells / 2);
    const NodeId both = builder.map(WF_MAP_ADD, {at_rank(cells / 2 - 1), at_rank(cells / 2)});
    return builder.map(WF_MAP_MULTIPLY, {both, builder.scalar(0.5)});
  }

  // Only what leads to the middle is ever computed.
  NodeId by_network(Builder& builder, const Node& node) const {
    std::vector<NodeId> cells = node.args;
    if (slides(node) && element_count(box) > 3) {
      cells[0] = builder.apply(Materialize{"a median reads it many times", Materialize::Copy::if_computed}, node.args);
    }
    for (int axis = 0; axis < node.rank(); axis++) {
      for (const NodeId x : std::exchange(cells, {})) {
        for (std::int64_t i = 0; i < box[axis]; i++)
          cells.push_back(box[axis] == 1 ? x : builder.slice(x, axis, i, node.shape[axis]));
      }
    }
    for (const auto& [low, high] : network(cells.size())) {
      const std::vector pair{cells[low], cells[high]};
      cells[low] = builder.map(WF_MAP_MIN, pair);
      cells[high] = builder.map(WF_MAP_MAX, pair);
    }
    return middle(builder, [&](std::int64_t rank) { return cells[rank]; });
  }

  NodeId by_sorting(Builder& builder, const Node& node) const {
    Axes order;
    for (const bool spanned : {false, true}) {
      for (int axis = 0; axis < node.rank(); axis++) {
        if ((box[axis] > 1) == spanned) order.push_back(axis);
      }
    }
    const std::int64_t cells = element_count(box);
    const NodeId rows = builder.apply(Sort{}, {builder.reshape(builder.transpose(node.args[0], order), {-1, cells})});
    const auto at_rank = [&](std::int64_t rank) { return builder.slice(rows, 1, rank, 1); };
    // The last is no smaller, unless it is NaN.
    return builder.reshape(builder.map(WF_MAP_MIN, {middle(builder, at_rank), at_rank(cells - 1)}), node.shape);
  }
};

}  // namespace wavefuse::core::op
