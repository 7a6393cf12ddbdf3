// The graph of operations that stages build and passes rewrite.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/axis.hpp"
#include "ir/dtype.hpp"
#include "ir/error.hpp"
#include "ir/extent.hpp"
#include "ir/operation.hpp"

namespace wavefuse::core {

using StageId = int;  // into Graph::stages, or -1
using ResultTypes = std::vector<std::pair<DType, Shape>>;

struct Graph;

struct Node {
  Operation op;
  std::vector<NodeId> args;  // always earlier nodes
  DType dtype = DType::float32;
  Shape shape;
  std::vector<Axis> axes;
  StageId stage = -1;
  bool weak = false;  // see wf_array_info
  int quantity = WF_QUANTITY_UNKNOWN;
  std::int64_t inverse_points = 0;
  // If it has several results: their types, of which the node's own is the first. Only op::Result may then read it.
  ResultTypes results;
  // The bodies of a loop or the like. Each reads only its own inputs, and its stages are the outer graph's.
  std::vector<std::shared_ptr<const Graph>> regions;

  int rank() const { return static_cast<int>(shape.size()); }
  Role role() const { return op->traits.role; }
  template <class Op>
  const Op* as() const {
    return op.as<Op>();
  }
};

// Only for messages: no pass or target acts on a stage's name.
struct StageLabel {
  std::string name;
  Location location;
};

// A value that lasts from one run to the next. The caller binds its memory as an input's, zeroed before the first run.
struct Carry {
  int slot;
  NodeId next;  // what the next run finds there
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> inputs;   // by slot
  std::vector<NodeId> outputs;  // by slot; a node may appear twice, or be an input
  std::vector<StageLabel> stages;
  std::vector<Carry> carries;

  const Node& operator[](NodeId id) const { return nodes[id]; }
};

// As in "complex64[2, 4096]".
std::string describe(const Node& node);

// These need known lengths.
inline std::int64_t length_of(const Node& node, int axis) { return node.shape[axis].value(); }
inline std::int64_t count_of(const Node& node) { return element_count(node.shape).value(); }
inline std::int64_t bytes_of(const Node& node) { return count_of(node) * size_of(node.dtype); }
// Sets the length of an axis, in each of its results that shares it.
inline void resize(Node& node, int axis, std::int64_t length) {
  for (auto& [dtype, shape] : node.results) {
    if (axis < std::ssize(shape) && shape[axis] == node.shape[axis]) shape[axis] = length;
  }
  node.shape[axis] = length;
}
// None if the node cannot be computed in pieces along the axis. One that carries state along it can.
std::optional<Links> links_along(const Graph& graph, NodeId id, int axis);

// The node that computes a value: its own, or the one that it is a result of.
inline NodeId producer_of(const Graph& graph, NodeId id) {
  return graph[id].role() == Role::result ? graph[id].args[0] : id;
}

// The open lengths that a node's own shapes, fields and regions depend on.
Symbols symbols_of(const Node& node);
// The same graph with some of its open lengths given, or all.
Graph bind_length(Graph graph, std::int64_t length, Symbols which = all_symbols);
// Open lengths count as equal if they are once the input is long. Rejects a length at which two such differ.
void check_open_lengths(const Graph& graph, std::int64_t length, Symbols which = only(pipe_symbol));

template <class List, class Item>
bool contains(const List& list, const Item& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace wavefuse::core
