#include "ir/events.hpp"

#include <bit>

namespace wavefuse::core {
namespace {

Symbols symbols_in(const Graph& graph) {
  Symbols symbols = 0;
  for (const Node& node : graph.nodes) symbols |= symbols_of(node);
  return symbols;
}

Symbol new_symbol(const Graph& graph) {
  const auto next = static_cast<Symbol>(std::bit_width(symbols_in(graph) | only(pipe_symbol)));
  if (next > last_symbol) reject(fmt::format("a pipeline may find events in at most {} places", last_symbol));
  return next;
}

}  // namespace

NodeId Builder::compact(NodeId values, NodeId keep) {
  const auto earlier = std::ranges::find_if(
      graph_.nodes, [&](const Node& node) { return node.as<op::Compact>() != nullptr && node.args[0] == keep; });
  return apply(earlier != graph_.nodes.end() ? earlier->op : op::Compact{new_symbol(graph_)}, {keep, values});
}

NodeId sift(Builder& builder, Sieve sieve, std::vector<NodeId> values, NodeId keep) {
  values.insert(values.begin(), keep);
  return builder.apply(op::Sift{new_symbol(builder.graph()), std::move(sieve)}, std::move(values));
}

bool has_events(const Graph& graph) { return symbols_in(graph) > only(pipe_symbol); }

}  // namespace wavefuse::core
