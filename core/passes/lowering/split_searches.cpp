#include "ir/ops/argmax.hpp"
#include "passes/lowering/levels.hpp"
#include "passes/passes.hpp"

namespace wavefuse::core {
namespace {

// Both are [outer, terms, inner].
std::vector<NodeId> search_in_levels(Builder& builder, NodeId x, NodeId places, Count count, const Target& target) {
  const std::optional<std::int64_t> level = level_for(builder[x], Terms::read_twice, target);
  if (!level) return builder.results(builder.apply(op::Argmax{{1}, count}, {x, places}));
  const Sizes sizes = sizes_of(builder[x].shape);
  const auto grouped = [&](NodeId each) { return in_groups(builder, each, ReduceOp::max, *level); };
  const std::vector<NodeId> best =
      builder.results(builder.apply(op::Argmax{{2}, count}, {grouped(x), grouped(places)}));
  // A kernel has one result, so each group's value and place make one complex number.
  const NodeId pairs = builder.reshape(builder.map(WF_MAP_COMPLEX, {best[1], best[0]}), {sizes[0], -1, sizes[2]});
  const Expression stored{builder, materialize(builder, pairs, "a long search is done in levels")};
  return search_in_levels(builder, stored.re().id, stored.im().id, count, target);
}

}  // namespace

Graph split_searches(const Graph& graph, const Target& target) {
  const auto reads_twice = [&](const Node& node) {
    const auto* search = node.as<op::Argmax>();
    return search != nullptr && is_double(graph[node.args[0]].dtype) && count_of(graph[node.args[0]]) > 0 &&
           !search->axes.empty() && search->axes.back() - search->axes.front() + 1 == std::ssize(search->axes);
  };
  if (std::ranges::none_of(graph.nodes, reads_twice)) return graph;
  return replace_operations(graph, reads_twice, [&](Builder& builder, const Node& node) {
    const auto& [axes, count] = *node.as<op::Argmax>();
    const Sizes sizes = sizes_of(builder[node.args[0]].shape);
    const auto span = [&](int first, int end) {
      return element_count(Sizes(sizes.begin() + first, sizes.begin() + end));
    };
    const Shape flat = shape_of({span(0, axes.front()), -1, span(axes.back() + 1, node.rank())});
    const NodeId x = builder.reshape(node.args[0], flat);
    if (!level_for(builder[x], Terms::read_twice, target)) return builder.results(builder.add(node));
    const NodeId places = builder.reshape(builder.broadcast(node.args[1], shape_of(sizes)), flat);
    std::vector<NodeId> results = search_in_levels(builder, x, places, count, target);
    for (NodeId& result : results) result = builder.reshape(result, node.shape);
    return results;
  });
}

}  // namespace wavefuse::core
