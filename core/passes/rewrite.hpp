// What the graph passes share.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "ir/builder.hpp"

namespace wavefuse::core {

// Gets a node of the old graph, with its arguments already in the new one, and returns what replaces it.
using Rule = std::function<NodeId(Builder&, Node node, NodeId old_id)>;

// Copies the inputs and whatever an output needs.
Graph rewrite(const Graph& graph, const Rule& rule);

// The same, where `replace` gives all the results of each node that is `chosen`.
Graph replace_operations(const Graph& graph, const std::function<bool(const Node&)>& chosen,
                         const std::function<std::vector<NodeId>(Builder&, const Node&)>& replace);

NodeId materialize(Builder& builder, NodeId x, std::string reason, std::int64_t pitch = 0);

// For each node, whether an output, a carried value or one of `also` depends on it.
std::vector<bool> find_needed(const Graph& graph, const std::vector<NodeId>& also = {});
// For each node, the nodes that use it, in order. Nodes that no output needs use nothing.
std::vector<std::vector<NodeId>> find_users(const Graph& graph);
// For each node, whether it is the same on every run.
std::vector<bool> find_constants(const Graph& graph);
// For each node of a cache tile's graph, whether it is the same in every tile. In any other graph, none is.
std::vector<bool> find_common(const Graph& graph);

// A step of its own computes it. So it is with a compound or planned operation that was not lowered.
inline bool is_opaque(const Node& node) {
  return node.role() == Role::step || node.role() == Role::compound || node.role() == Role::planned ||
         node.role() == Role::result;
}
inline bool carries_state(const Node& node) { return node.op->resumes(node); }
inline bool is_phase(const Node& node) { return node.role() == Role::phase; }
inline bool is_view(const Node& node) { return node.role() == Role::view || node.role() == Role::join; }
// A reshape, or a transposition that moves no element.
bool keeps_order(const Graph& graph, const Node& node);
NodeId behind_reshapes(const Graph& graph, NodeId x);

template <class Op>
bool has(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) { return node.as<Op>() != nullptr; });
}

// The most that a plan-time table may take.
inline constexpr std::int64_t table_limit_bytes = std::int64_t{64} << 20;

}  // namespace wavefuse::core
