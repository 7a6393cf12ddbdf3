#include <algorithm>
#include <limits>

#include "ir/ops/materialize.hpp"
#include "ir/ops/reduce.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t longest_row = 8192;    // terms that lie side by side, which many lanes share
constexpr std::int64_t longest_column = 128;  // terms that one lane may add up in single precision
constexpr std::int64_t shortest_column = 16;

NodeId pad_with_identity(Builder& builder, NodeId x, ReduceOp op, std::int64_t count) {
  if (count == 0) return x;
  if (op == ReduceOp::sum) return builder.pad(x, 1, 0, count);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Shape shape = builder[x].shape;
  shape[1] = count;
  const NodeId identity = builder.cast(builder.scalar(op == ReduceOp::min ? infinity : -infinity), builder[x].dtype);
  return builder.concat({x, builder.broadcast(identity, shape)}, 1);
}

// Reduces the middle axis of [outer, terms, inner].
NodeId reduce_in_levels(Builder& builder, NodeId x, ReduceOp op, const Target& target) {
  const Sizes sizes = sizes_of(builder[x].shape);
  const std::int64_t terms = sizes[1];
  const std::int64_t lanes = target.reduction_lanes + target.processors * target.reduction_lanes_per_processor;
  const std::int64_t column = std::clamp(ceil_div(element_count(sizes), lanes), shortest_column, longest_column);
  const bool stored = builder[x].as<op::Materialize>() != nullptr;
  const std::int64_t level = sizes[2] < 8 ? longest_row : stored ? 1024 : column;
  if (terms <= 2 * level) return builder.reduce(x, op, {1});

  const std::int64_t groups = ceil_div(terms, level);
  const std::int64_t length = terms % level == 0 ? level : ceil_div(terms, groups);
  x = builder.reshape(pad_with_identity(builder, x, op, groups * length - terms), {sizes[0], groups, length, sizes[2]});
  x = builder.reshape(builder.reduce(x, op, {2}), {sizes[0], groups, sizes[2]});
  return reduce_in_levels(builder, materialize(builder, x, "a long reduction is done in levels"), op, target);
}

// One run of adjacent axes at a time, from the last. A long axis goes alone, so that it can fuse with its transform.
NodeId split_reduction(Builder& builder, const Node& node, const Target& target) {
  const auto& reduce = *node.as<op::Reduce>();
  NodeId x = node.args[0];
  for (Axes left = reduce.axes; !left.empty();) {
    Sizes sizes = sizes_of(builder[x].shape);
    const int last = left.back();
    int first = last + 1;
    std::int64_t terms = 1;
    for (; !left.empty() && left.back() == first - 1 && terms < 256; left.pop_back()) {
      terms *= std::exchange(sizes[--first], 1);
    }
    if (terms == 1) continue;
    const std::int64_t inner = element_count(Sizes(sizes.begin() + last + 1, sizes.end()));
    x = builder.reshape(x, {element_count(sizes) / inner, terms, inner});
    x = builder.reshape(reduce_in_levels(builder, x, reduce.op, target), shape_of(sizes));
  }
  return x;
}

}  // namespace

Graph split_reductions(const Graph& graph, const Target& target) {
  if (!has<op::Reduce>(graph)) return graph;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId) {
    return node.as<op::Reduce>() != nullptr ? split_reduction(builder, node, target) : builder.add(std::move(node));
  });
}

}  // namespace wavefuse::core
