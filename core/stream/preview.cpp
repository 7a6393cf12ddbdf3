#include "stream/preview.hpp"

#include <cmath>

namespace wavefuse::core {
namespace {

using PreviewKind = Preview::Kind;

constexpr std::int64_t most_columns = 1024;
constexpr std::int64_t most_channels = 8;

bool is_time(const Axis& axis) { return axis.stated != 0 && axis.frequency == 0 && std::string_view(axis.unit) == "s"; }

// The rows run along the axis that is cut, or else along time. -1 means that there is one row.
int row_axis(const Node& node, int cut) {
  if (cut >= 0) return cut;
  int best = -1;
  for (int axis = 0; axis < node.rank(); ++axis) {
    const auto merit = [&](int each) { return std::pair(is_time(node.axes[each]), length_of(node, each)); };
    if (node.axes[axis].frequency == 0 && (best < 0 || merit(axis) > merit(best))) best = axis;
  }
  return best;
}

// The columns run along frequency, or else along the longest other axis.
int column_axis(const Node& piece, const Node& node, int rows) {
  int best = -1;
  for (int axis = 0; axis < node.rank(); ++axis) {
    const auto merit = [&](int each) { return std::pair(node.axes[each].frequency != 0, length_of(piece, each)); };
    if (axis != rows && (best < 0 || merit(axis) > merit(best))) best = axis;
  }
  return best;
}

class PreviewBuilder {
 public:
  PreviewBuilder(Builder& builder, Preview& preview) : builder_(builder), preview_(preview) {}

  // `node` is the whole output's, and `piece` starts at `start` along the axis `cut`.
  NodeId build(NodeId piece, const Node& node, int cut, std::int64_t start, bool events) {
    const int rows = row_axis(node, cut);
    const int columns = column_axis(builder_[piece], node, rows);
    if (rows >= 0) preview_.along = sliced(node.axes[rows], start, 1);
    if (columns >= 0) preview_.across = node.axes[columns];
    NodeId x = arranged(piece, rows, columns);
    const bool few = size(x, 1) * size(x, 2) <= most_channels && preview_.across.frequency == 0;
    if (!few) return spectrum(x, node.quantity);
    x = builder_.reshape(x, {size(x, 0), size(x, 1) * size(x, 2), 1});
    if (events || rows < 0) return listed(x);
    return is_complex(node.dtype) ? constellation(x) : waveform(x);
  }

 private:
  std::int64_t size(NodeId x, int axis) const { return length_of(builder_[x], axis); }

  // As (rows, columns, all else).
  NodeId arranged(NodeId x, int rows, int columns) {
    Axes order;
    for (const int axis : {rows, columns}) {
      if (axis >= 0) order.push_back(axis);
    }
    for (int axis = 0; axis < builder_[x].rank(); ++axis) {
      if (!contains(order, axis)) order.push_back(axis);
    }
    const std::int64_t height = rows < 0 ? 1 : size(x, rows);
    const std::int64_t width = columns < 0 ? 1 : size(x, columns);
    const Shape shape{height, width, count_of(builder_[x]) / height / width};
    return builder_.reshape(builder_.floating(order.empty() ? x : builder_.transpose(x, order)), shape);
  }

  // How many rows become one, so that there are at most so many for a second of signal, and for a chunk.
  std::int64_t rows_in_group(NodeId x, double most_a_second, std::int64_t most) {
    std::int64_t group = ceil_div(size(x, 0), most);
    if (!preview_.whole && is_time(preview_.along)) {
      const double by_rate = std::ceil(1 / (most_a_second * std::abs(preview_.along.step)) - 1e-9);
      group = std::max(group, static_cast<std::int64_t>(std::min(by_rate, static_cast<double>(size(x, 0)))));
    }
    group = ceil_div(size(x, 0), ceil_div(size(x, 0), group));
    preview_.along.step *= static_cast<double>(group);
    return group;
  }

  // The last group may be short.
  NodeId grouped(NodeId x, int axis, std::int64_t group, ReduceOp op) {
    if (group == 1) return x;
    std::vector<NodeId> parts;
    const std::int64_t even = size(x, axis) / group * group;
    for (const Range range : {Range{0, even}, Range{even, size(x, axis)}}) {
      if (range.empty()) continue;
      Shape shape = builder_[x].shape;
      shape[axis] = ceil_div(range.size(), group);
      Shape split = shape;
      split.insert(split.begin() + axis + 1, std::min(group, range.size()));
      const NodeId groups = builder_.reshape(builder_.slice(x, axis, range.begin, range.size()), split);
      parts.push_back(builder_.reshape(builder_.reduce(groups, op, {axis + 1}), shape));
    }
    return parts.size() == 1 ? parts.front() : builder_.concat(parts, axis);
  }

  NodeId done(PreviewKind kind, NodeId x) {
    preview_.kind = kind;
    preview_.rows = size(x, 0);
    preview_.columns = count_of(builder_[x]) / preview_.rows;
    return builder_.cast(x, DType::float64);
  }

  NodeId parts(NodeId x) {
    return builder_.concat({builder_.map(WF_MAP_REAL, {x}), builder_.map(WF_MAP_IMAG, {x})}, 2);
  }

  NodeId listed(NodeId x) {
    constexpr std::int64_t most = 200;
    const std::int64_t skipped = std::max<std::int64_t>(size(x, 0) - most, 0);
    preview_.along = sliced(preview_.along, skipped, 1);
    x = builder_.slice(x, 0, skipped, size(x, 0) - skipped);
    return done(PreviewKind::events, is_complex(builder_[x].dtype) ? parts(x) : x);
  }

  NodeId waveform(NodeId x) {
    const std::int64_t group = rows_in_group(x, 48000.0 / static_cast<double>(size(x, 1)), 1 << 14);
    return done(PreviewKind::waveform,
                builder_.concat({grouped(x, 0, group, ReduceOp::min), grouped(x, 0, group, ReduceOp::max)}, 2));
  }

  NodeId constellation(NodeId x) {
    const std::int64_t group = rows_in_group(x, 20000.0 / static_cast<double>(size(x, 1)), 1 << 12);
    return done(PreviewKind::constellation, parts(builder_.slice(x, 0, 0, ceil_div(size(x, 0), group), group)));
  }

  // Each cell is the largest that it stands for, so that no narrow or brief signal is missed.
  NodeId spectrum(NodeId x, int quantity) {
    Axis& across = preview_.across;
    if (is_complex(builder_[x].dtype)) {
      x = builder_.map(WF_MAP_ABS, {x});
      quantity = WF_QUANTITY_AMPLITUDE;
    }
    x = grouped(x, 2, size(x, 2), ReduceOp::max);
    x = grouped(x, 0, rows_in_group(x, 40, preview_.whole ? 512 : 32), ReduceOp::max);
    if (across.wrap > 0 && across.wrap < size(x, 1)) {
      x = builder_.roll(x, 1, size(x, 1) - across.wrap);
      across.origin = coordinate(across, across.wrap);
    }
    if (across.frequency != 0 && std::string_view(across.unit) == "Hz") across.origin += across.centre;
    const std::int64_t group = ceil_div(size(x, 1), most_columns + 1);  // a one-sided spectrum has one bin more
    across.wrap = 0;
    across.origin += across.step * static_cast<double>(group - 1) / 2;
    across.step *= static_cast<double>(group);
    x = grouped(x, 1, group, ReduceOp::max);

    const bool converts = across.frequency != 0 && (quantity == WF_QUANTITY_POWER || quantity == WF_QUANTITY_AMPLITUDE);
    preview_.decibels = converts || quantity == WF_QUANTITY_DECIBEL;
    if (converts) {
      const NodeId factor = builder_.scalar(quantity == WF_QUANTITY_POWER ? 10.0 : 20.0);
      x = builder_.map(WF_MAP_MULTIPLY, {builder_.map(WF_MAP_LOG10, {x}), factor});
    }
    return done(PreviewKind::spectrum, x);
  }

  Builder& builder_;
  Preview& preview_;
};

}  // namespace

std::vector<Preview> add_previews(Chunk& chunk, const Sweep& sweep, const std::vector<bool>& events) {
  std::vector<Preview> previews;
  Builder builder(chunk.graph);
  builder.set_stage(static_cast<StageId>(chunk.graph.stages.size()));
  chunk.graph.stages.push_back({"view"});
  for (std::size_t i = 0, count = chunk.outputs.size(); i < count; ++i) {
    const Chunk::Output output = chunk.outputs[i];
    const NodeId piece = chunk.graph.outputs[i];
    if (output.product < 0 || count_of(chunk.graph[piece]) == 0) continue;
    const Product& product = sweep.products[output.product];
    if (product.kind != Product::Kind::output || product.slot >= std::ssize(events)) continue;
    Preview& preview = previews.emplace_back(Preview{.output = product.slot, .whole = sweep.slot < 0});
    const bool listed = events.at(product.slot);
    const int cut = listed ? 0 : product.axis;
    const std::int64_t start = preview.whole ? 0 : output.range.begin;
    builder.output(PreviewBuilder(builder, preview).build(piece, sweep.graph[product.node], cut, start, listed));
    chunk.outputs.push_back({-1});
  }
  return previews;
}

void fill_previews(std::vector<Preview>& previews, const std::vector<ConstHostSpan>& results) {
  for (std::size_t i = 0; i < previews.size(); ++i) {
    const auto values = parts_of<double>(results[results.size() - previews.size() + i]);
    previews[i].values.assign(values.begin(), values.end());
  }
}

}  // namespace wavefuse::core
