// The primitives in which an output depends on many inputs.
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "graph/builder.hpp"

namespace wavefuse::core {

NodeId Builder::fft(NodeId x, FftKind kind, const Axes& axes, std::int64_t real_length) {
  const Axes resolved = axes_of(x, axes);
  if (resolved.empty()) reject("a transform needs at least one axis");
  if (kind == FftKind::real_forward && is_complex(graph_[x].dtype)) {
    reject(fmt::format("a real transform needs real input, not {}", describe(graph_[x])), "use 'fft' for complex data");
  }
  x = floating(x);
  if (kind != FftKind::real_forward) x = converted(x, complex_type(graph_[x].dtype));

  Node node = derived(x, op::Fft{kind, resolved});
  node.dtype = floating_type(kind != FftKind::real_inverse, is_double(node.dtype));
  node.quantity = WF_QUANTITY_UNKNOWN;
  const bool inverse = kind == FftKind::inverse || kind == FftKind::real_inverse;
  if (inverse) node.inverse_points = 1;
  for (const int axis : resolved) {
    const bool real_axis = axis == resolved.back() && (kind == FftKind::real_forward || kind == FftKind::real_inverse);
    const std::int64_t given = node.shape[axis].value();
    const std::int64_t length = real_axis && inverse ? real_length : given;
    if (length < 1 || given < 1) {
      reject(fmt::format("a transform needs at least 1 point, but has {} along axis {} of {}", std::min(length, given),
                         axis, describe(graph_[x])));
    }
    if (real_axis && inverse && given != length / 2 + 1) {
      reject(fmt::format("a real inverse of {} points needs {} bins, not {}", length, length / 2 + 1, given));
    }
    node.shape[axis] = real_axis && !inverse ? length / 2 + 1 : length;
    node.axes[axis] =
        inverse ? from_frequency(node.axes[axis], length) : to_frequency(node.axes[axis], length, real_axis);
    if (inverse) node.inverse_points *= length;
  }
  return add(std::move(node));
}

NodeId Builder::reduce(NodeId x, ReduceOp op, const Axes& axes) {
  Axes resolved = axes_of(x, axes);
  std::sort(resolved.begin(), resolved.end());
  if (op != ReduceOp::sum && is_complex(graph_[x].dtype)) {
    reject(fmt::format("min and max need real values, not {}", describe(graph_[x])), "take the magnitude first");
  }
  Node node = derived(floating(x), op::Reduce{op, resolved});
  for (const int axis : resolved) {
    if (op != ReduceOp::sum && node.shape[axis] == 0) {
      reject(fmt::format("{} has no smallest or largest value along axis {}", describe(graph_[x]), axis));
    }
    node.shape[axis] = 1;
    node.axes[axis] = plain_axis();
  }
  return add(std::move(node));
}

NodeId Builder::argmax(NodeId x, const Axes& axes) {
  x = floating(x);
  const NodeId zero = scalar(0.0);
  NodeId position = zero;
  for (const int axis : axes_of(x, axes)) {
    const NodeId scaled = position == zero ? zero : map(WF_MAP_MULTIPLY, {position, length(graph_[x].shape[axis])});
    position = map(WF_MAP_ADD, {scaled, index(x, axis)});
  }
  const auto search = [&](NodeId values, ReduceOp op) {
    const NodeId id = reduce(values, op, axes);
    std::get<op::Reduce>(graph_.nodes[id].op).part_of_argmax = true;
    return id;
  };
  const NodeId largest = map(WF_MAP_EQUAL, {x, search(x, ReduceOp::max)});
  const NodeId found = cast(map(WF_MAP_OR, {largest, map(WF_MAP_NOT_EQUAL, {x, x})}), DType::float64);
  const NodeId places = map(WF_MAP_WHERE, {found, position, scalar(std::numeric_limits<double>::infinity())});
  return cast(search(places, ReduceOp::min), DType::int64);
}

NodeId Builder::scan(NodeId x, int axis, const std::vector<std::array<double, 6>>& sections) {
  op::Scan scan{axis_of(x, axis), {}};
  for (const auto& [b0, b1, b2, a0, a1, a2] : sections) {
    if (a0 == 0) reject("a filter section's a0 cannot be 0");
    scan.sections.push_back({b0 / a0, b1 / a0, b2 / a0, a1 / a0, a2 / a0});
  }
  x = floating(x);
  return sections.empty() ? x : add(derived(x, std::move(scan)));
}

NodeId Builder::scatter(NodeId values, NodeId bins, std::int64_t count) {
  if (is_complex(graph_[bins].dtype)) reject(fmt::format("bin numbers must be real, not {}", describe(graph_[bins])));
  Node node = combined({values, bins}, op::Scatter{}, DType::float32);
  node.args = {broadcast(floating(values), node.shape), broadcast(floating(bins), node.shape)};
  node.dtype = graph_[node.args[0]].dtype;
  node.shape = {count};
  node.axes = {plain_axis()};
  return add(std::move(node));
}

NodeId Builder::convolve(NodeId signal, NodeId taps, const Axes& axes, std::int64_t up, std::int64_t down) {
  if (up < 1 || down < 1) reject(fmt::format("up and down must be at least 1, not {} and {}", up, down));
  if (axes.empty() || (axes.size() > 1 && (up > 1 || down > 1))) {
    reject("a convolution needs at least one axis, and exactly one if it resamples");
  }
  std::vector<NodeId> args{signal, taps};
  const bool wide = meet_in_double(args);
  const int rank = std::max(graph_[signal].rank(), graph_[taps].rank());
  for (NodeId& x : args) {
    Shape shape = graph_[x].shape;
    shape.insert(shape.begin(), rank - shape.size(), 1);
    x = broadcast(converted(x, floating_type(is_complex(graph_[x].dtype), wide)), shape);
  }
  const Axes resolved = axes_of(args[0], axes);

  // The other axes broadcast as they would between one sample of each.
  std::vector<NodeId> samples = args;
  for (NodeId& x : samples) {
    for (const int axis : resolved) {
      if (graph_[x].shape[axis] == 0) reject(fmt::format("{} is empty, and cannot be convolved", describe(graph_[x])));
      x = slice(x, axis, 0, 1);
    }
  }
  const bool complex = is_complex(graph_[args[0]].dtype) || is_complex(graph_[args[1]].dtype);
  Node node = combined(samples, op::Convolve{resolved, up, down}, floating_type(complex, wide));
  node.args = args;
  for (const int axis : resolved) {
    node.shape[axis] = ((graph_[args[0]].shape[axis] - 1) * up + graph_[args[1]].shape[axis] - 1) / down + 1;
    node.axes[axis].step *= static_cast<double>(down) / static_cast<double>(up);
    node.axes[axis].wrap = 0;
  }
  return add(std::move(node));
}

std::vector<NodeId> Builder::custom(const std::shared_ptr<const CustomCode>& code, const std::vector<NodeId>& inputs,
                                    const std::vector<std::pair<DType, Shape>>& outputs) {
  if (code->table.host == nullptr && code->table.cuda == nullptr) {
    reject("a custom operation needs a host function, a CUDA function or both");
  }
  std::vector<NodeId> results;
  for (const auto& [dtype, shape] : outputs) {
    Node node{op::Custom{code, static_cast<int>(results.size()), outputs}, inputs, dtype, shape};
    const bool like_input = !inputs.empty() && graph_[inputs[0]].shape == shape;
    node.axes = like_input ? graph_[inputs[0]].axes : std::vector<Axis>(shape.size(), plain_axis());
    node.inverse_points = like_input ? graph_[inputs[0]].inverse_points : 0;
    results.push_back(add(std::move(node)));
  }
  return results;
}

}  // namespace wavefuse::core
