// What an operation's rules see of the graph.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/graph.hpp"

namespace wavefuse::core {

// A node, which need not be in the graph yet, and its arguments, which are.
struct NodeView {
  const Graph& graph;
  const Node& node;

  const Node& arg(std::size_t position) const { return graph[node.args.at(position)]; }
  // Index n along the axis reads index n of each argument that is not broadcast along it.
  Links broadcasting(int axis) const;
  std::optional<Links> broadcasting_unless(bool mixes_axis, int axis) const {
    return mixes_axis ? std::nullopt : std::optional(broadcasting(axis));
  }
  // The indices at which an argument that broadcasts is read.
  Indices broadcast_at(std::size_t position, const Indices& at) const;
};

// What `infer` works on. The node arrives with the dtype and shape that were asked for, which matter only to an
// operation whose arguments and fields don't settle them.
class Site {
 public:
  // With a `length`, open lengths must be equal at that one too.
  Site(const Graph& graph, Node& node, std::vector<std::string>& warnings, std::optional<std::int64_t> length = {})
      : graph(graph), node(node), warnings_(warnings), length_(length) {}

  const Node& arg(std::size_t position) const { return graph[node.args.at(position)]; }
  // For what only a fault of ours can cause.
  void expect(bool holds, std::string_view what) const;

  // Gives the node all that is known of another's values.
  void take_type(const Node& other);
  // Gives the node the shape and axes of these, broadcast together, or of its arguments.
  void broadcast(const std::vector<const Node*>& parts);
  void broadcast_arguments();
  void merge_axis(Axis& into, const Axis& other);
  bool same(const Extent& a, const Extent& b) const;

  const Graph& graph;
  Node& node;

 private:
  void warn(const std::string& warning);

  std::vector<std::string>& warnings_;
  std::optional<std::int64_t> length_;
};

inline bool is_negative(const Extent& extent) { return extent.known() && extent.value() < 0; }

// The indices with one replaced.
inline Indices moved(Indices at, int axis, const Index& index) {
  at[axis] = index;
  return at;
}

}  // namespace wavefuse::core
