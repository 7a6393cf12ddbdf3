// The builder's calls on whole arrays. They resolve axes and promote types, and leave the rest to the operation.
#include <algorithm>
#include <numeric>

#include "ir/builder.hpp"
#include "ir/ops/argmax.hpp"
#include "ir/ops/convolve.hpp"
#include "ir/ops/custom.hpp"
#include "ir/ops/fft.hpp"
#include "ir/ops/in_order.hpp"
#include "ir/ops/scan.hpp"
#include "ir/ops/scatter.hpp"
#include "ir/ops/views/broadcast.hpp"
#include "ir/ops/views/concat.hpp"
#include "ir/ops/views/frame.hpp"
#include "ir/ops/views/gather.hpp"
#include "ir/ops/views/pad.hpp"
#include "ir/ops/views/reshape.hpp"
#include "ir/ops/views/roll.hpp"
#include "ir/ops/views/slice.hpp"
#include "ir/ops/views/transpose.hpp"

namespace wavefuse::core {
namespace {

Axes ascending(Axes axes) {
  std::ranges::sort(axes);
  return axes;
}

}  // namespace

NodeId Builder::reshape(NodeId x, Shape shape) {
  if (const auto free = std::find(shape.begin(), shape.end(), -1); free != shape.end()) {
    *free = 1;
    if (std::any_of(shape.begin(), shape.end(), is_negative)) reject("only one length of a shape may be -1");
    const Extent count = element_count(graph_[x].shape);
    const Extent rest = element_count(shape);
    *free = rest == 0 ? 0 : count / rest;
    if (count.known() && *free * rest != count) *free = -1;  // as the error should show it
  }
  return apply(op::Reshape{}, {x}, {}, shape);
}

NodeId Builder::broadcast(NodeId x, const Shape& shape) { return apply(op::Broadcast{}, {x}, {}, shape); }

NodeId Builder::transpose(NodeId x, const Axes& order) { return apply(op::Transpose{axes_of(x, order)}, {x}); }

NodeId Builder::slice(NodeId x, int axis, const Extent& start, const Extent& count, std::int64_t step) {
  return apply(op::Slice{axis_of(x, axis), start, count, step}, {x});
}

NodeId Builder::pad(NodeId x, int axis, const Extent& before, const Extent& after) {
  return apply(op::Pad{axis_of(x, axis), before, after}, {x});
}

NodeId Builder::roll(NodeId x, int axis, std::int64_t shift) {
  axis = axis_of(x, axis);
  const std::int64_t length = length_of(graph_[x], axis);
  return length == 0 ? x : apply(op::Roll{axis, floor_mod(shift, length)}, {x});
}

NodeId Builder::frame(NodeId x, int axis, std::int64_t size, std::int64_t hop) {
  return apply(op::Frame{axis_of(x, axis), size, hop}, {x});
}

NodeId Builder::concat(std::vector<NodeId> parts, int axis) {
  if (parts.empty()) reject("there is nothing to concatenate");
  axis = axis_of(parts[0], axis);
  const auto any = [&](auto test) { return std::ranges::any_of(parts, [&](NodeId x) { return test(graph_[x]); }); };
  DType dtype = graph_[parts[0]].dtype;
  if (any([&](const Node& part) { return part.dtype != dtype || part.weak; })) {
    dtype = floating_type(any([](const Node& part) { return is_complex(part.dtype); }), meet_in_double(parts));
  }
  for (NodeId& part : parts) part = converted(part, dtype);
  return apply(op::Concat{axis}, std::move(parts));
}

NodeId Builder::gather(NodeId table, NodeId indices, int axis) {
  axis = axis_of(table, axis);
  if (graph_[table].weak && !graph_[indices].weak) {
    table = cast(table, floating_type(is_complex(graph_[table].dtype), is_double(graph_[indices].dtype)));
  }
  return apply(op::Gather{axis}, {table, floating(indices)});
}

NodeId Builder::fft(NodeId x, FftKind kind, const Axes& axes, std::int64_t real_length) {
  const Axes resolved = axes_of(x, axes);
  x = floating(x);
  if (kind != FftKind::real_forward) x = converted(x, complex_type(graph_[x].dtype));
  return apply(op::Fft{kind, resolved, kind == FftKind::real_inverse ? real_length : 0}, {x});
}

NodeId Builder::reduce(NodeId x, ReduceOp op, const Axes& axes) {
  return apply(op::Reduce{op, ascending(axes_of(x, axes))}, {floating(x)});
}

NodeId Builder::places(NodeId x, const Axes& axes) {
  const NodeId zero = scalar(0.0);
  NodeId place = zero;
  for (const int axis : axes) {
    const NodeId own = index(x, axis);
    place = place == zero ? own : map(WF_MAP_ADD, {map(WF_MAP_MULTIPLY, {place, length(graph_[x].shape[axis])}), own});
  }
  return place;
}

NodeId Builder::argmax(NodeId x, const Axes& axes) {
  x = floating(x);
  const Axes resolved = axes_of(x, axes);
  Extent count = 1;
  for (const int axis : resolved) count = count * graph_[x].shape[axis];
  const Axes sorted = ascending(resolved);
  Axes order(graph_[x].rank());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = 0; i < sorted.size(); i++) order[sorted[i]] = resolved[i];
  if (sorted != resolved) x = transpose(x, order);
  return cast(result(apply(op::Argmax{sorted, count}, {x, places(x, sorted)}), 0), DType::int64);
}

NodeId Builder::scan(NodeId x, int axis, const std::vector<std::array<double, 6>>& sections) {
  op::Scan scan{axis_of(x, axis), {}};
  for (const auto& [b0, b1, b2, a0, a1, a2] : sections) {
    if (a0 == 0) reject("a filter section's a0 cannot be 0");
    scan.sections.push_back({b0 / a0, b1 / a0, b2 / a0, a1 / a0, a2 / a0});
  }
  x = floating(x);
  return sections.empty() ? x : apply(std::move(scan), {x});
}

NodeId Builder::scatter(NodeId values, NodeId bins, std::int64_t count) {
  Node both{.args = {values, bins}};
  Site(graph_, both, warnings_).broadcast_arguments();
  return apply(op::Scatter{count}, {broadcast(floating(values), both.shape), broadcast(floating(bins), both.shape)});
}

NodeId Builder::convolve(NodeId signal, NodeId taps, const Axes& axes, std::int64_t up, std::int64_t down) {
  std::vector<NodeId> args{signal, taps};
  const bool wide = meet_in_double(args);
  const int rank = std::max(graph_[signal].rank(), graph_[taps].rank());
  for (NodeId& x : args) {
    Shape shape = graph_[x].shape;
    shape.insert(shape.begin(), rank - shape.size(), 1);
    x = broadcast(converted(x, floating_type(is_complex(graph_[x].dtype), wide)), shape);
  }
  return apply(op::Convolve{axes_of(args[0], axes), up, down}, args);
}

std::vector<NodeId> Builder::custom(const std::shared_ptr<const CustomCode>& code, const std::vector<NodeId>& inputs,
                                    const ResultTypes& outputs) {
  if (outputs.empty()) return {};
  Node node{op::Custom{code}, inputs, outputs[0].first, outputs[0].second};
  if (const wf_custom& table = code->table; table.state_bytes > 0) {
    if (inputs.empty()) reject("a custom operation with state needs an input");
    node.op = op::InOrder{axis_of(inputs[0], static_cast<int>(table.state_axis)), {op::Custom{code}, op::Custom{code}}};
  }
  if (outputs.size() > 1) node.results = outputs;
  return results(add(inferred(std::move(node))));
}

}  // namespace wavefuse::core
