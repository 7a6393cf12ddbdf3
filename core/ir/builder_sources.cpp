// The builder's bookkeeping, and the nodes that have no arguments.
#include "graph/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "graph/fold.hpp"

namespace wavefuse::core {
namespace {

// Far above any real array, and low enough that byte counts and index sums cannot overflow.
constexpr std::int64_t most_elements = std::int64_t{1} << 56;

Node leaf(Operation op, DType dtype, const Shape& shape, bool weak) {
  Node node{std::move(op), {}, dtype, shape, std::vector<Axis>(shape.size(), plain_axis())};
  node.weak = weak;
  return node;
}

bool is_informative(const Axis& axis) {
  return axis.stated != 0 || axis.frequency != 0 || axis.step != 1 || axis.origin != 0 || axis.source_length != 0;
}

bool is_whole(double value) { return std::abs(value - std::round(value)) < 1e-6; }

}  // namespace

int Builder::axis_of(NodeId x, int axis) const {
  const int rank = graph_[x].rank();
  if (axis < -rank || axis >= rank) {
    reject(fmt::format("axis {} is out of range for {}", axis, describe(graph_[x])),
           rank == 0 ? "a single number has no axes" : fmt::format("use an axis from {} to {}", -rank, rank - 1));
  }
  return axis < 0 ? axis + rank : axis;
}

Axes Builder::axes_of(NodeId x, const Axes& axes) const {
  Axes resolved;
  for (const int axis : axes) {
    const int index = axis_of(x, axis);
    if (std::count(resolved.begin(), resolved.end(), index) != 0) reject(fmt::format("axis {} is listed twice", index));
    resolved.push_back(index);
  }
  return resolved;
}

NodeId Builder::add(Node node) {
  if (node.rank() > WF_MAX_RANK && !any_rank_) {
    reject(fmt::format("an array may have {} axes, not {}", WF_MAX_RANK, node.rank()));
  }
  Extent count = 1;
  for (const Extent& extent : node.shape) {
    if (!extent.known()) continue;
    if (extent.value() < 0) reject(fmt::format("the shape {} has a negative length", to_string(node.shape)));
    count = count * max(extent, 1);
  }
  if (count.value() > most_elements) reject(fmt::format("the shape {} is too large", to_string(node.shape)));

  const auto is_literal = [&](NodeId arg) { return graph_[arg].as<op::Scalar>() != nullptr; };
  if (const auto* map = node.as<op::Map>();
      map != nullptr && std::all_of(node.args.begin(), node.args.end(), is_literal)) {
    std::vector<std::complex<double>> values;
    for (const NodeId arg : node.args) values.push_back(graph_[arg].as<op::Scalar>()->value);
    if (const auto value = fold(map->op, values, node.dtype)) {
      node.op = op::Scalar{*value};
      node.args.clear();
    }
  }
  if (node.stage < 0) node.stage = stage_;
  graph_.nodes.push_back(std::move(node));
  return static_cast<NodeId>(graph_.nodes.size()) - 1;
}

Node Builder::derived(NodeId x, Operation op) const {
  Node node = graph_[x];
  node.op = std::move(op);
  node.args = {x};
  node.stage = stage_;
  return node;
}

void Builder::merge_axis(Axis& into, const Axis& other) {
  if (into.stated != 0 && other.stated != 0 && std::abs(into.step - other.step) > 1e-9 * std::abs(into.step)) {
    const std::string warning = fmt::format(
        "the inputs have different steps along one axis, {:g} and {:g}: the first is kept", into.step, other.step);
    if (std::count(warnings_.begin(), warnings_.end(), warning) == 0) warnings_.push_back(warning);
  }
  const bool gains_step = into.stated == 0 && other.stated != 0 && into.frequency == other.frequency;
  if (!is_informative(into) || gains_step) into = other;
}

Node Builder::combined(const std::vector<NodeId>& args, Operation op, DType dtype) {
  std::size_t rank = 0;
  for (const NodeId arg : args) rank = std::max(rank, graph_[arg].shape.size());
  Node node = leaf(std::move(op), dtype, Shape(rank, 1), true);
  node.args = args;
  for (const NodeId arg : args) {
    const Node& source = graph_[arg];
    node.weak = node.weak && source.weak;
    if (node.inverse_points == 0) node.inverse_points = source.inverse_points;
    for (std::size_t from = 0, to = rank - source.shape.size(); to < rank; from++, to++) {
      if (node.shape[to] == 1 && source.shape[from] != 1) {
        node.shape[to] = source.shape[from];
        node.axes[to] = source.axes[from];
      } else if (node.shape[to] == source.shape[from]) {
        merge_axis(node.axes[to], source.axes[from]);
      } else if (source.shape[from] != 1) {
        reject(fmt::format("the shapes {} and {} do not broadcast together", to_string(graph_[args[0]].shape),
                           to_string(source.shape)),
               "counting from the last axis, lengths must be equal or 1");
      }
    }
  }
  return node;
}

NodeId Builder::input(DType dtype, const Shape& shape, Sizes strides) {
  const int slot = static_cast<int>(graph_.inputs.size());
  const NodeId id = add(leaf(op::Input{slot, std::move(strides)}, dtype, shape, false));
  graph_.inputs.push_back(id);
  return is_integer(dtype) ? id : cast(id, dtype);
}

NodeId Builder::with_axis(NodeId x, int axis, const Axis& info) {
  Node node = derived(x, op::Reshape{});
  node.axes[axis_of(x, axis)] = info;
  return add(std::move(node));
}

NodeId Builder::with_quantity(NodeId x, int quantity) {
  Node node = derived(x, op::Reshape{});
  node.quantity = quantity;
  return add(std::move(node));
}

NodeId Builder::scalar(double value) { return add(leaf(op::Scalar{value}, DType::float64, {}, true)); }

NodeId Builder::scalar(std::complex<double> value) { return add(leaf(op::Scalar{value}, DType::complex128, {}, true)); }

NodeId Builder::length(const Extent& value) {
  if (value.known()) return scalar(static_cast<double>(value.value()));
  return add(leaf(op::Length{value}, DType::float64, {}, true));
}

NodeId Builder::iota(const Extent& count) { return add(leaf(op::Iota{0}, DType::float64, {count}, true)); }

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
    const NodeId unit =
        add(combined({counter, scalar(static_cast<double>(seed))}, op::Map{ScalarOp::random}, DType::float64));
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
