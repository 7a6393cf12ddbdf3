// Views: operations that only move elements.
#include <fmt/core.h>

#include <algorithm>

#include "graph/builder.hpp"

namespace wavefuse::core {
namespace {

bool is_negative(const Extent& extent) { return extent.known() && extent.value() < 0; }

// An axis is whole if it keeps its length and has as many elements before it.
std::vector<Axis> axes_left_whole(const Node& source, const Shape& shape) {
  std::vector<Axis> axes(shape.size(), plain_axis());
  Extent before_new = 1;
  std::size_t unused = 0;
  for (std::size_t to = 0; to < shape.size(); before_new = before_new * shape[to++]) {
    Extent before_old = 1;
    for (std::size_t from = 0; from < source.shape.size(); before_old = before_old * source.shape[from++]) {
      if (from >= unused && before_old == before_new && source.shape[from] == shape[to]) {
        axes[to] = source.axes[from];
        unused = from + 1;
        break;
      }
    }
  }
  return axes;
}

}  // namespace

NodeId Builder::reshape(NodeId x, Shape shape) {
  const std::string asked = to_string(shape);
  const Extent count = element_count(graph_[x].shape);
  if (const auto free = std::find(shape.begin(), shape.end(), -1); free != shape.end()) {
    *free = 1;
    if (std::any_of(shape.begin(), shape.end(), is_negative)) reject("only one length of a shape may be -1");
    const Extent rest = element_count(shape);
    *free = rest == 0 ? 0 : count / rest;
  }
  if (element_count(shape) != count) {
    reject(fmt::format("{} cannot be reshaped to {}", describe(graph_[x]), asked),
           count.known() ? fmt::format("the lengths must multiply to {}", count.value())
                         : "use 'frame' to cut a signal of unknown length into rows");
  }
  Node node = derived(x, op::Reshape{});
  node.axes = axes_left_whole(node, shape);
  node.shape = std::move(shape);
  return add(std::move(node));
}

NodeId Builder::broadcast(NodeId x, const Shape& shape) {
  Node node = derived(x, op::Broadcast{});
  bool fits = node.shape.size() <= shape.size();
  std::vector<Axis> axes(shape.size(), plain_axis());
  for (std::size_t back = 1; fits && back <= node.shape.size(); back++) {
    const std::size_t from = node.shape.size() - back;
    const std::size_t to = shape.size() - back;
    fits = node.shape[from] == shape[to] || node.shape[from] == 1;
    if (node.shape[from] == shape[to]) axes[to] = node.axes[from];
  }
  if (!fits) reject(fmt::format("{} does not broadcast to {}", describe(node), to_string(shape)));
  node.shape = shape;
  node.axes = std::move(axes);
  return add(std::move(node));
}

NodeId Builder::transpose(NodeId x, const Axes& order) {
  const Axes resolved = axes_of(x, order);
  if (resolved.size() != graph_[x].shape.size()) {
    reject(fmt::format("transposing {} needs all of its {} axes, not {}", describe(graph_[x]), graph_[x].rank(),
                       order.size()));
  }
  Node node = derived(x, op::Transpose{resolved});
  for (std::size_t i = 0; i < resolved.size(); i++) {
    node.shape[i] = graph_[x].shape[resolved[i]];
    node.axes[i] = graph_[x].axes[resolved[i]];
  }
  return add(std::move(node));
}

NodeId Builder::slice(NodeId x, int axis, const Extent& start, const Extent& count, std::int64_t step) {
  axis = axis_of(x, axis);
  if (step == 0) reject("a slice's step cannot be 0");
  Node node = derived(x, op::Slice{axis, start, step});
  for (const Extent& end : {start, start + (count - 1) * step}) {
    if (count != 0 && count.known() && (is_negative(end) || is_negative(node.shape[axis] - end - 1))) {
      reject(fmt::format("a slice reaches outside axis {} of {}", axis, describe(node)));
    }
  }
  node.shape[axis] = count;
  node.axes[axis] = sliced(node.axes[axis], start.known() ? start.value() : 0, step);
  return add(std::move(node));
}

NodeId Builder::pad(NodeId x, int axis, const Extent& before, const Extent& after) {
  axis = axis_of(x, axis);
  if (is_negative(before) || is_negative(after)) reject("padding cannot be negative", "use 'slice' to remove samples");
  Node node = derived(x, op::Pad{axis, before});
  node.shape[axis] = node.shape[axis] + before + after;
  node.axes[axis] = padded(node.axes[axis], before.known() ? before.value() : 0);
  return add(std::move(node));
}

NodeId Builder::roll(NodeId x, int axis, std::int64_t shift) {
  axis = axis_of(x, axis);
  const std::int64_t length = graph_[x].shape[axis].value();
  if (length == 0) return x;
  shift = floor_mod(shift, length);
  Node node = derived(x, op::Roll{axis, shift});
  node.axes[axis] = rolled(node.axes[axis], shift, length);
  return add(std::move(node));
}

NodeId Builder::frame(NodeId x, int axis, std::int64_t size, std::int64_t hop) {
  axis = axis_of(x, axis);
  if (size < 1 || hop < 1) reject(fmt::format("a frame's size and hop must be at least 1, not {} and {}", size, hop));
  Node node = derived(x, op::Frame{axis, hop});
  const Extent frames = (node.shape[axis] - size) / hop + 1;
  node.shape[axis] = is_negative(frames) ? 0 : frames;
  node.shape.insert(node.shape.begin() + axis + 1, size);

  Axis within = node.axes[axis];
  within.origin = 0;
  within.wrap = 0;
  within.source_length = 0;
  node.axes[axis] = sliced(node.axes[axis], 0, hop);
  node.axes.insert(node.axes.begin() + axis + 1, within);
  return add(std::move(node));
}

NodeId Builder::concat(const std::vector<NodeId>& parts, int axis) {
  if (parts.empty()) reject("there is nothing to concatenate");
  axis = axis_of(parts[0], axis);
  const auto any = [&](auto test) {
    return std::any_of(parts.begin(), parts.end(), [&](NodeId part) { return test(graph_[part]); });
  };
  DType dtype = graph_[parts[0]].dtype;
  if (any([&](const Node& part) { return part.dtype != dtype || part.weak; })) {
    dtype = floating_type(any([](const Node& part) { return is_complex(part.dtype); }), meet_in_double(parts));
  }

  Node node = derived(parts[0], op::Concat{axis});
  node.dtype = dtype;
  node.args.clear();
  node.shape[axis] = 0;
  for (const NodeId part : parts) {
    Shape shape = graph_[part].shape;
    const Extent length = shape.size() == node.shape.size() ? std::exchange(shape[axis], node.shape[axis]) : 0;
    if (shape != node.shape) {
      reject(fmt::format("{} and {} cannot be joined along axis {}", describe(graph_[parts[0]]), describe(graph_[part]),
                         axis),
             "their other axes must have equal lengths");
    }
    node.shape[axis] = node.shape[axis] + length;
    node.weak = node.weak && graph_[part].weak;
    for (int i = 0; i < node.rank(); i++) merge_axis(node.axes[i], graph_[part].axes[i]);
    node.args.push_back(converted(part, dtype));
  }
  return add(std::move(node));
}

NodeId Builder::gather(NodeId table, NodeId indices, int axis) {
  axis = axis_of(table, axis);
  if (is_complex(graph_[indices].dtype)) reject(fmt::format("indices must be real, not {}", describe(graph_[indices])));
  if (graph_[table].shape[axis] == 0) reject(fmt::format("nothing can be looked up in {}", describe(graph_[table])));
  if (graph_[table].weak && !graph_[indices].weak) {
    table = cast(table, floating_type(is_complex(graph_[table].dtype), is_double(graph_[indices].dtype)));
  }
  indices = floating(indices);
  const Node& positions = graph_[indices];
  Node node = derived(table, op::Gather{axis});
  node.args.push_back(indices);
  node.shape.insert(node.shape.erase(node.shape.begin() + axis), positions.shape.begin(), positions.shape.end());
  node.axes.insert(node.axes.erase(node.axes.begin() + axis), positions.axes.begin(), positions.axes.end());
  return add(std::move(node));
}

}  // namespace wavefuse::core
