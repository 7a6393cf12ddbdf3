// The builder's calls that make an array from nothing.
#include <cmath>

#include "ir/builder.hpp"
#include "ir/ops/constant.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/iota.hpp"
#include "ir/ops/length.hpp"
#include "ir/ops/map.hpp"
#include "ir/ops/state.hpp"
#include "ir/ops/views/reshape.hpp"

namespace wavefuse::core {
namespace {

Node leaf(Operation op, DType dtype, const Shape& shape, bool weak) {
  Node node{std::move(op), {}, dtype, shape, std::vector<Axis>(shape.size(), plain_axis())};
  node.weak = weak;
  return node;
}

bool is_whole(double value) { return std::abs(value - std::round(value)) < 1e-6; }

}  // namespace

NodeId Builder::input(DType dtype, const Shape& shape, Sizes strides) {
  const int slot = static_cast<int>(graph_.inputs.size());
  const NodeId id = graph_.inputs.emplace_back(add(leaf(op::Input{slot, std::move(strides)}, dtype, shape, false)));
  return is_integer(dtype) ? id : cast(id, dtype);
}

NodeId Builder::state(NodeId first, bool starts) {
  const op::State state{static_cast<int>(graph_.inputs.size())};
  const Node& like = graph_[first];
  return graph_.inputs.emplace_back(
      apply(state, starts ? std::vector{first} : std::vector<NodeId>(), like.dtype, like.shape));
}

void Builder::carry(NodeId state, NodeId next) {
  graph_.carries.push_back({graph_[state].as<op::State>()->slot, next});
}

NodeId Builder::scalar(double value) { return add(leaf(op::Scalar{value}, DType::float64, {}, true)); }

NodeId Builder::scalar(std::complex<double> value) { return add(leaf(op::Scalar{value}, DType::complex128, {}, true)); }

NodeId Builder::length(const Extent& value) { return apply(op::Length{value}, {}); }

NodeId Builder::zeros(DType dtype, const Shape& shape) { return broadcast(cast(scalar(0.0), dtype), shape); }

NodeId Builder::iota(const Extent& count) { return apply(op::Iota{}, {}, {}, {count}); }

NodeId Builder::index(NodeId like, int axis) {
  axis = axis_of(like, axis);
  Shape shape(graph_[like].shape.size(), 1);
  shape[axis] = graph_[like].shape[axis];
  Node node = derived(iota(shape[axis]), op::Reshape{});
  node.axes.assign(shape.size(), plain_axis());
  node.axes[axis] = graph_[like].axes[axis];
  node.shape = std::move(shape);
  return add(std::move(node));
}

NodeId Builder::coord(NodeId like, int axis) {
  const Axis info = graph_[like].axes[axis_of(like, axis)];
  // On a grid through zero, count whole steps and scale last, so that the coordinate 0 is exact.
  const double origin = info.origin / info.step;
  const double period = info.period / info.step;
  const bool on_grid = is_whole(origin) && is_whole(period);
  const NodeId position = index(like, axis);
  NodeId steps = map(WF_MAP_ADD, {position, scalar(on_grid ? std::round(origin) : 0)});
  if (info.wrap > 0) {
    const NodeId wrapped = map(WF_MAP_LESS_EQUAL, {length(info.wrap), position});
    steps =
        map(WF_MAP_SUBTRACT, {steps, map(WF_MAP_MULTIPLY, {wrapped, scalar(on_grid ? std::round(period) : period)})});
  }
  const NodeId scaled = map(WF_MAP_MULTIPLY, {steps, scalar(info.step)});
  return on_grid ? scaled : map(WF_MAP_ADD, {scaled, scalar(info.origin)});
}

NodeId Builder::constant(DType dtype, const Sizes& sizes, const void* data) {
  const bool weak = !is_integer(dtype) && is_double(dtype);
  // The shape is checked before any data is read.
  const NodeId id = add(leaf(op::Constant{}, dtype, shape_of(sizes), weak));
  const auto* first = static_cast<const std::byte*>(data);
  graph_.nodes[id].op = op::Constant{
      std::make_shared<const std::vector<std::byte>>(first, first + element_count(sizes) * size_of(dtype))};
  return weak || is_integer(dtype) ? id : cast(id, dtype);
}

NodeId Builder::random(DType dtype, const Shape& shape, std::uint32_t seed) {
  const NodeId position = reshape(iota(element_count(shape)), shape);
  const auto times = [&](NodeId x, double factor) { return map(WF_MAP_MULTIPLY, {x, scalar(factor)}); };
  const auto draw = [&](NodeId counter) {
    const NodeId unit = apply(op::Map{ScalarOp::random}, {counter, scalar(static_cast<double>(seed))});
    if (is_integer(dtype)) {
      const IntegerRange range = range_of(dtype);
      return map(WF_MAP_ADD, {map(WF_MAP_FLOOR, {times(unit, range.count)}), scalar(range.lowest)});
    }
    // Rounding to single precision could give 1, so drop the spare bits first.
    return is_double(dtype) ? unit : times(map(WF_MAP_FLOOR, {times(unit, 0x1p24)}), 0x1p-24);
  };
  if (!is_complex(dtype)) return cast(draw(position), dtype);
  const NodeId even = times(position, 2);
  return cast(map(WF_MAP_COMPLEX, {draw(even), draw(map(WF_MAP_ADD, {even, scalar(1.0)}))}), dtype);
}

}  // namespace wavefuse::core
