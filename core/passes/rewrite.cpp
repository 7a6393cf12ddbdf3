#include "passes/rewrite.hpp"

#include <algorithm>

namespace wavefuse::core {

std::vector<bool> find_needed(const Graph& graph) {
  std::vector<bool> needed(graph.nodes.size());

  for (const NodeId id : graph.outputs) needed[id] = true;
  for (std::size_t id = needed.size(); id-- > 0;) {
    if (!needed[id]) continue;
    for (const NodeId arg : graph.nodes[id].args) needed[arg] = true;
  }
  return needed;
}

Graph rewrite(const Graph& graph, const Rule& rule) {
  Graph result;
  result.stages = graph.stages;
  Builder builder(result);
  builder.allow_any_rank();
  std::vector<bool> needed = find_needed(graph);
  for (const NodeId id : graph.inputs) needed[id] = true;
  std::vector<NodeId> renamed(graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    if (!needed[id]) continue;
    Node node = graph[id];
    node.weak = false;  // its dtype is settled, and what a rule builds from it must keep that precision
    for (NodeId& arg : node.args) arg = renamed[arg];
    builder.set_stage(node.stage);
    renamed[id] = node.as<op::Input>() != nullptr ? builder.add(std::move(node)) : rule(builder, std::move(node), id);
  }
  for (const NodeId id : graph.inputs) result.inputs.push_back(renamed[id]);
  for (const NodeId id : graph.outputs) result.outputs.push_back(renamed[id]);
  return result;
}

NodeId materialize(Builder& builder, NodeId x, std::string reason, std::int64_t pitch) {
  Node node = builder[x];
  node.op = op::Materialize{std::move(reason), pitch};
  node.args = {x};
  return builder.add(std::move(node));
}

NodeId zeros(Builder& builder, DType dtype, const Shape& shape) {
  return builder.broadcast(builder.cast(builder.scalar(0.0), dtype), shape);
}

std::vector<std::vector<NodeId>> find_users(const Graph& graph) {
  const std::vector<bool> needed = find_needed(graph);
  std::vector<std::vector<NodeId>> users(graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    if (!needed[id]) continue;
    for (const NodeId arg : graph[id].args) {
      if (users[arg].empty() || users[arg].back() != id) users[arg].push_back(id);
    }
  }
  return users;
}

std::vector<bool> find_constants(const Graph& graph) {
  std::vector<bool> constant;
  for (const Node& node : graph.nodes) {
    const bool varies = node.as<op::Input>() != nullptr || node.as<op::Custom>() != nullptr;
    constant.push_back(!varies &&
                       std::all_of(node.args.begin(), node.args.end(), [&](NodeId x) { return constant[x]; }));
  }
  return constant;
}

bool is_opaque(const Node& node) {
  const auto* fft = node.as<op::Fft>();
  return (fft != nullptr && fft->library) || node.as<op::Scan>() != nullptr || node.as<op::Scatter>() != nullptr ||
         node.as<op::Custom>() != nullptr;
}

bool is_phase(const Node& node) {
  return node.as<op::Reduce>() != nullptr || (node.as<op::Fft>() != nullptr && !is_opaque(node));
}

bool is_view(const Node& node) {
  return !node.args.empty() && node.as<op::Map>() == nullptr && node.as<op::Materialize>() == nullptr &&
         !is_phase(node) && !is_opaque(node);
}

NodeId behind_reshapes(const Graph& graph, NodeId x) {
  while (graph[x].as<op::Reshape>() != nullptr) x = graph[x].args[0];
  return x;
}

std::int64_t count_of(const Node& node) { return element_count(node.shape).value(); }
std::int64_t bytes_of(const Node& node) { return count_of(node) * size_of(node.dtype); }

}  // namespace wavefuse::core
