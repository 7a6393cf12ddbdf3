#include "ir/ops/views/concat.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t most_parts = 16;

NodeId join_in_levels(Builder& builder, const op::Concat& concat, const std::vector<NodeId>& parts) {
  const std::int64_t count = std::ssize(parts);
  if (count <= most_parts) return builder.apply(concat, parts);
  // As few levels as will do, of which each reads equally many parts.
  const double levels = std::ceil(std::log(static_cast<double>(count)) / std::log(double{most_parts}));
  const auto groups = static_cast<std::int64_t>(std::ceil(std::pow(static_cast<double>(count), 1 / levels)));
  std::vector<NodeId> joined;
  for (std::int64_t group = 0; group < groups; group++) {
    const std::vector<NodeId> some(parts.begin() + count * group / groups,
                                   parts.begin() + count * (group + 1) / groups);
    joined.push_back(materialize(builder, join_in_levels(builder, concat, some), "many parts are joined in levels"));
  }
  return builder.apply(concat, joined);
}

}  // namespace

Graph split_joins(const Graph& graph) {
  const auto is_wide = [](const Node& node) {
    return node.as<op::Concat>() != nullptr && node.args.size() > most_parts;
  };
  if (std::ranges::none_of(graph.nodes, is_wide)) return graph;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId) {
    return is_wide(node) ? join_in_levels(builder, *node.as<op::Concat>(), node.args) : builder.add(std::move(node));
  });
}

}  // namespace wavefuse::core
