// The builder's bookkeeping.
#include "ir/builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/ops/input.hpp"
#include "ir/ops/result.hpp"
#include "ir/ops/scalar.hpp"
#include "ir/ops/views/reshape.hpp"

namespace wavefuse::core {
namespace {

// Far above any real array, and low enough that byte counts and index sums cannot overflow.
constexpr std::int64_t most_elements = std::int64_t{1} << 56;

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

void Builder::in_double(const std::function<void()>& describe) {
  const auto restore = [before = std::exchange(widen_, true)](Builder* builder) { builder->widen_ = before; };
  const std::unique_ptr<Builder, decltype(restore)> scope(this, restore);
  describe();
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

  if (const auto value = node.as<op::Scalar>() == nullptr ? node.op->fold({graph_, node}) : std::nullopt) {
    node.op = op::Scalar{*value};
    node.args.clear();
  }
  if (node.stage < 0) node.stage = stage_;
  graph_.nodes.push_back(std::move(node));
  return static_cast<NodeId>(graph_.nodes.size()) - 1;
}

Node Builder::inferred(Node node) {
  node.axes.assign(node.shape.size(), plain_axis());
  Site site(graph_, node, warnings_);
  node.op->infer(site);
  return node;
}

NodeId Builder::apply(Operation op, std::vector<NodeId> args, DType dtype, Shape shape) {
  return add(inferred({std::move(op), std::move(args), dtype, std::move(shape)}));
}

NodeId Builder::result(NodeId producer, int index) { return apply(op::Result{index}, {producer}); }

std::vector<NodeId> Builder::results(NodeId producer) {
  if (graph_[producer].results.empty()) return {producer};
  std::vector<NodeId> all;
  while (all.size() < graph_[producer].results.size()) all.push_back(result(producer, static_cast<int>(all.size())));
  return all;
}

std::vector<NodeId> Builder::insert(const Graph& region, const std::vector<NodeId>& inputs) {
  std::vector<NodeId> renamed;
  for (Node node : region.nodes) {
    for (NodeId& arg : node.args) arg = renamed[arg];
    const auto* input = node.as<op::Input>();
    renamed.push_back(input != nullptr ? inputs.at(input->slot) : add(std::move(node)));
  }
  std::vector<NodeId> outputs = region.outputs;
  for (NodeId& id : outputs) id = renamed[id];
  return outputs;
}

Node Builder::derived(NodeId x, Operation op) const {
  Node node = graph_[x];
  node.op = std::move(op);
  node.args = {x};
  node.regions.clear();
  node.stage = stage_;
  return node;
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

}  // namespace wavefuse::core
