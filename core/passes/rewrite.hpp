// What the graph passes share.
#pragma once

#include <algorithm>

#include <functional>
#include <string>
#include <vector>

#include "graph/builder.hpp"

namespace wavefuse::core {

// Gets a node of the old graph, with its arguments already in the new one, and returns what replaces it.
using Rule = std::function<NodeId(Builder&, Node node, NodeId old_id)>;

// Copies the inputs and whatever an output needs.
Graph rewrite(const Graph& graph, const Rule& rule);

NodeId materialize(Builder& builder, NodeId x, std::string reason, std::int64_t pitch = 0);
NodeId zeros(Builder& builder, DType dtype, const Shape& shape);

// For each node, whether an output depends on it.
std::vector<bool> find_needed(const Graph& graph);
// For each node, the nodes that use it, in order. Nodes that no output needs use nothing.
std::vector<std::vector<NodeId>> find_users(const Graph& graph);
// For each node, whether it is the same on every run.
std::vector<bool> find_constants(const Graph& graph);

// It reads and writes whole buffers, as a step of its own.
bool is_opaque(const Node& node);
// It can be a phase of a kernel.
bool is_phase(const Node& node);
bool is_view(const Node& node);
NodeId behind_reshapes(const Graph& graph, NodeId x);
std::int64_t count_of(const Node& node);
std::int64_t bytes_of(const Node& node);

template <class List, class Item>
bool contains(const List& list, const Item& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

// The most that a plan-time table may take.
inline constexpr std::int64_t table_limit_bytes = std::int64_t{64} << 20;

}  // namespace wavefuse::core
