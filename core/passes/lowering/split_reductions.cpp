#include <algorithm>

#include "ir/ops/fft.hpp"
#include "ir/ops/materialize.hpp"
#include "ir/ops/reduce.hpp"
#include "passes/lowering/levels.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr auto in_levels = "a long reduction is done in levels";

// Reduces the middle axis of [outer, terms, inner].
NodeId reduce_in_levels(Builder& builder, NodeId x, ReduceOp op, Terms kind, const Target& target) {
  const Sizes sizes = sizes_of(builder[x].shape);
  const std::optional<std::int64_t> level = level_for(builder[x], kind, target);
  if (!level) return builder.reduce(x, op, {1});

  x = builder.reshape(builder.reduce(in_groups(builder, x, op, *level), op, {2}), {sizes[0], -1, sizes[2]});
  return reduce_in_levels(builder, materialize(builder, x, in_levels), op, Terms::read_once, target);
}

// One run of adjacent axes at a time, from the last. A long axis goes alone, so that it can fuse with its transform.
NodeId split_reduction(Builder& builder, const Node& node, Terms kind, const Target& target) {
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
    x = builder.reshape(reduce_in_levels(builder, x, reduce.op, kind, target), shape_of(sizes));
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
    const NodeId x = split_reduction(builder, node, transformed[id] ? Terms::transformed : Terms::read_once, target);
    // In the kernel that spreads it, the last level would leave only one row of the batch for each result.
    const bool stays_apart = spread[id] && is_later_level(builder.graph(), x, count_of(graph[graph[id].args[0]]));
    return stays_apart ? materialize(builder, x, in_levels) : x;
  });
}

}  // namespace wavefuse::core
