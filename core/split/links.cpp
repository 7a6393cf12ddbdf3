#include "split/links.hpp"

#include <numeric>

namespace wavefuse::core {
namespace {

using Result = std::optional<Links>;

class Rules {
 public:
  Rules(const Graph& graph, const Node& node, int axis) : graph_(graph), node_(node), axis_(axis) {}

  template <class Op>
  Result operator()(const Op& /*op*/) const {
    return std::nullopt;
  }
  Result operator()(const op::Iota& /*op*/) const { return Links(); }
  Result operator()(const op::Map& /*op*/) const { return broadcasting(); }
  Result operator()(const op::Broadcast& /*op*/) const { return broadcasting(); }
  Result operator()(const op::Scan& /*op*/) const { return broadcasting(); }
  Result operator()(const op::Transpose& op) const { return Links{Link{op.order[axis_]}}; }
  Result operator()(const op::Roll& op) const { return unless(op.axis == axis_); }
  Result operator()(const op::Fft& op) const { return unless(contains(op.axes, axis_)); }
  Result operator()(const op::Reduce& op) const { return unless(contains(op.axes, axis_)); }

  Result operator()(const op::Slice& op) const {
    if (op.axis != axis_ || op.step < 0) return unless(op.axis == axis_);
    return Links{Link{axis_, op.step, 1, op.start.value(), op.start.value()}};
  }

  Result operator()(const op::Pad& op) const {
    return op.axis == axis_ ? Links{delayed(op.before.value())} : broadcasting();
  }

  Result operator()(const op::Concat& op) const {
    if (op.axis != axis_) return broadcasting();
    Links links;
    std::int64_t before = 0;
    for (const NodeId part : node_.args) {
      links.emplace_back(delayed(before));
      before += length_of(graph_[part], axis_);
    }
    return links;
  }

  Result operator()(const op::Frame& op) const {
    if (axis_ == op.axis + 1) return std::nullopt;
    if (axis_ != op.axis) return Links{Link{axis_ < op.axis ? axis_ : axis_ - 1}};
    return Links{Link{axis_, op.hop, 1, 0, length_of(node_, axis_ + 1) - 1}};
  }

  Result operator()(const op::Gather& op) const {
    const int rank = argument(1).rank();
    if (axis_ >= op.axis && axis_ < op.axis + rank) return Links{std::nullopt, Link{axis_ - op.axis}};
    return Links{Link{axis_ < op.axis ? axis_ : axis_ - rank + 1}, std::nullopt};
  }

  // Two axes match if as many elements come before each.
  Result operator()(const op::Reshape& /*op*/) const {
    const Sizes from = sizes_of(argument(0).shape);
    const Sizes to = sizes_of(node_.shape);
    if (to[axis_] == 1 || element_count(to) == 0) return std::nullopt;
    const Sizes from_strides = dense_strides(from);
    const std::int64_t stride = dense_strides(to)[axis_];
    for (int axis = 0; axis < std::ssize(from); ++axis) {
      if (from[axis] == 1 || from[axis] * from_strides[axis] != to[axis_] * stride) continue;
      const std::int64_t common = std::gcd(stride, from_strides[axis]);
      return Links{Link{axis, stride / common, from_strides[axis] / common, 0, stride / common - 1}};
    }
    return std::nullopt;
  }

  Result operator()(const op::Convolve& op) const {
    if (!contains(op.axes, axis_)) return broadcasting();
    // Without upsampling the arguments are alike, and the longer one is the signal.
    const int signal = op.up == 1 && length_of(argument(1), axis_) > length_of(argument(0), axis_) ? 1 : 0;
    const std::int64_t taps = length_of(argument(1 - signal), axis_);
    Links links(2);
    links[signal] = Link{axis_, op.down, op.up, op.up - taps, 0, op.down / std::gcd(op.up, op.down)};
    return links;
  }

  Result operator()(const op::Custom& op) const {
    const wf_custom& table = op.code->table;
    const auto shares_axis = [&](const Shape& shape) {
      return std::ssize(shape) > axis_ && shape[axis_] == node_.shape[axis_];
    };
    bool splits = (table.splittable_axes >> axis_ & 1) != 0 && !node_.args.empty();
    for (const NodeId arg : node_.args) splits = splits && shares_axis(graph_[arg].shape);
    for (const auto& output : op.outputs) splits = splits && shares_axis(output.second);
    if (!splits) return std::nullopt;
    return Links(node_.args.size(), Link{axis_, 1, 1, -table.overlap_before[axis_], table.overlap_after[axis_]});
  }

 private:
  const Node& argument(int position) const { return graph_[node_.args[position]]; }
  Link delayed(std::int64_t delay) const { return {axis_, 1, 1, -delay, -delay}; }
  Result unless(bool mixes_axis) const { return mixes_axis ? Result() : broadcasting(); }

  Links broadcasting() const {
    Links links;
    for (const NodeId arg : node_.args) {
      const int axis = axis_ - (node_.rank() - graph_[arg].rank());
      const bool has_axis = axis >= 0 && graph_[arg].shape[axis] == node_.shape[axis_];
      links.push_back(has_axis ? std::optional(Link{axis}) : std::nullopt);
    }
    return links;
  }

  const Graph& graph_;
  const Node& node_;
  int axis_;
};

}  // namespace

Range Link::needed(Range range) const {
  const Range exact{floor_div(range.begin * step + low, per), floor_div((range.end - 1) * step + high, per) + 1};
  if (exact.empty()) return {};
  return {floor_div(exact.begin, alignment) * alignment, exact.end};
}

double Link::shared() const {
  // A filter's history counts in full, even where decimation skips most of it.
  const std::int64_t span = high - low + (alignment > 1 ? 0 : 1 - step);
  return std::max(0.0, static_cast<double>(span) / static_cast<double>(per));
}

std::optional<Links> links_along(const Graph& graph, NodeId id, int axis) {
  return std::visit(Rules(graph, graph[id], axis), graph[id].op);
}

}  // namespace wavefuse::core
