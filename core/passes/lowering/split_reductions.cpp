#include <algorithm>

#include "ir/ops/fft.hpp"
#include "ir/ops/materialize.hpp"
#include "ir/ops/reduce.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t longest_row = 8192;    // terms that lie side by side, which many lanes share
constexpr std::int64_t longest_column = 128;  // terms that one lane may add up in single precision
constexpr std::int64_t shortest_column = 16;
constexpr auto in_levels = "a long reduction is done in levels";

// The middle axis in groups of about `level` terms.
NodeId in_groups(Builder& builder, NodeId x, ReduceOp op, std::int64_t level) {
  const Sizes sizes = sizes_of(builder[x].shape);
  const std::int64_t terms = sizes[1];
  if (op == ReduceOp::sum) {
    const std::int64_t groups = ceil_div(terms, level);
    const std::int64_t length = terms % level == 0 ? level : ceil_div(terms, groups);
    if (groups * length > terms) x = builder.pad(x, 1, 0, groups * length - terms);
    return builder.reshape(x, {sizes[0], groups, length, sizes[2]});
  }
  // A search may meet a term twice, so its groups overlap instead, by as little as they can.
  std::int64_t best = level;
  for (std::int64_t hop = level; 2 * hop > level; hop -= ceil_div(level, 256)) {
    if (terms % hop < terms % best) best = hop;
  }
  return builder.frame(x, 1, best + terms % best, best);
}

// The terms of one level. After a transform, one block sums a group's rows in turn.
std::int64_t level_for(const Node& x, bool follows_transform, const Target& target) {
  const Sizes sizes = sizes_of(x.shape);
  if (sizes[2] == 1) return sizes[1] > 2 * longest_row && size_of(x.dtype) > 4 ? longest_row / 2 : longest_row;
  if (sizes[2] < 8) return longest_row / 4;
  if (x.as<op::Materialize>() != nullptr) return 1024;
  const std::int64_t lanes = target.reduction_lanes + target.processors * target.reduction_lanes_per_processor;
  const std::int64_t column = std::clamp(ceil_div(element_count(sizes), lanes), shortest_column, longest_column);
  return follows_transform ? column : column * target.lanes_of_a_column;
}

// Reduces the middle axis of [outer, terms, inner].
NodeId reduce_in_levels(Builder& builder, NodeId x, ReduceOp op, bool follows_transform, const Target& target) {
  const Sizes sizes = sizes_of(builder[x].shape);
  const std::int64_t terms = sizes[1];
  const std::int64_t level = level_for(builder[x], follows_transform, target);
  if (terms <= 2 * level) return builder.reduce(x, op, {1});

  x = builder.reshape(builder.reduce(in_groups(builder, x, op, level), op, {2}), {sizes[0], -1, sizes[2]});
  return reduce_in_levels(builder, materialize(builder, x, in_levels), op, false, target);
}

// One run of adjacent axes at a time, from the last. A long axis goes alone, so that it can fuse with its transform.
NodeId split_reduction(Builder& builder, const Node& node, bool follows_transform, const Target& target) {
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
    x = builder.reshape(reduce_in_levels(builder, x, reduce.op, follows_transform, target), shape_of(sizes));
  }
  return x;
}

// The nodes that are computed from a transform with no trip through memory.
std::vector<bool> find_transformed(const Graph& graph) {
  std::vector<bool> found;
  for (const Node& node : graph.nodes) {
    const bool in_line = node.as<op::Materialize>() == nullptr && !is_opaque(node);
    const auto is_found = [&](NodeId arg) { return found[arg]; };
    found.push_back(node.as<op::Fft>() != nullptr || (in_line && std::ranges::any_of(node.args, is_found)));
  }
  return found;
}

// The nodes that maps and views spread over something larger.
std::vector<bool> find_spread(const Graph& graph) {
  std::vector<bool> found(graph.nodes.size());
  for (auto id = static_cast<NodeId>(graph.nodes.size()); id-- > 0;) {
    if (graph[id].role() != Role::map && !is_view(graph[id])) continue;
    for (const NodeId arg : graph[id].args)
      found[arg] = found[arg] || found[id] || count_of(graph[id]) > count_of(graph[arg]);
  }
  return found;
}

// Whether x sums up an earlier level of a reduction of so many terms.
bool is_later_level(const Graph& graph, NodeId x, std::int64_t terms) {
  const Node& last = graph[behind_reshapes(graph, x)];
  if (last.as<op::Reduce>() == nullptr) return false;
  return graph[last.args[0]].as<op::Materialize>() != nullptr && count_of(graph[last.args[0]]) < terms;
}

}  // namespace

Graph split_reductions(const Graph& graph, const Target& target) {
  if (!has<op::Reduce>(graph)) return graph;
  const std::vector<bool> transformed = find_transformed(graph);
  const std::vector<bool> spread = find_spread(graph);
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    if (node.as<op::Reduce>() == nullptr) return builder.add(std::move(node));
    const NodeId x = split_reduction(builder, node, transformed[id], target);
    // In the kernel that spreads it, the last level would leave only one row of the batch for each result.
    const bool stays_apart = spread[id] && is_later_level(builder.graph(), x, count_of(graph[graph[id].args[0]]));
    return stays_apart ? materialize(builder, x, in_levels) : x;
  });
}

}  // namespace wavefuse::core
