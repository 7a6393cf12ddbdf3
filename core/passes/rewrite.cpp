#include "passes/rewrite.hpp"

#include <algorithm>
#include <map>

#include "ir/ops/custom.hpp"
#include "ir/ops/input.hpp"
#include "ir/ops/materialize.hpp"
#include "ir/ops/result.hpp"
#include "ir/ops/state.hpp"
#include "ir/ops/views/reshape.hpp"
#include "ir/ops/views/transpose.hpp"

namespace wavefuse::core {
namespace {

bool is_input(const Node& node) { return node.as<op::Input>() != nullptr; }
bool is_tiled_input(const Node& node) { return is_input(node) && node.as<op::Input>()->tiled; }

std::vector<bool> find_unvarying(const Graph& graph, bool (*is_varying_input)(const Node&)) {
  std::vector<bool> same;
  for (const Node& node : graph.nodes) {
    const bool varies = is_varying_input(node) || node.as<op::State>() != nullptr || node.as<op::Custom>() != nullptr ||
                        !node.regions.empty();
    same.push_back(!varies && std::ranges::all_of(node.args, [&](NodeId x) { return same[x]; }));
  }
  return same;
}

}  // namespace

std::vector<bool> find_needed(const Graph& graph, const std::vector<NodeId>& also) {
  std::vector<bool> needed(graph.nodes.size());
  for (const NodeId id : also) needed[id] = true;
  for (const NodeId id : graph.outputs) needed[id] = true;
  for (const Carry& carry : graph.carries) needed[carry.next] = true;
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
  const std::vector<bool> needed = find_needed(graph, graph.inputs);
  std::vector<NodeId> renamed(graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); id++) {
    if (!needed[id]) continue;
    Node node = graph[id];
    node.weak = false;  // its dtype is settled, and what a rule builds from it must keep that precision
    for (NodeId& arg : node.args) arg = renamed[arg];
    builder.set_stage(node.stage);
    renamed[id] = is_input(node) ? builder.add(std::move(node)) : rule(builder, std::move(node), id);
  }
  for (const NodeId id : graph.inputs) result.inputs.push_back(renamed[id]);
  for (const NodeId id : graph.outputs) result.outputs.push_back(renamed[id]);
  for (const auto& [slot, next] : graph.carries) result.carries.push_back({slot, renamed[next]});
  return result;
}

Graph replace_operations(const Graph& graph, const std::function<bool(const Node&)>& chosen,
                         const std::function<std::vector<NodeId>(Builder&, const Node&)>& replace) {
  std::map<NodeId, std::vector<NodeId>> results;
  return rewrite(graph, [&](Builder& builder, Node node, NodeId id) {
    if (chosen(graph[id])) return (results[id] = replace(builder, node)).front();
    const auto found = results.find(producer_of(graph, id));
    return found != results.end() ? found->second[node.as<op::Result>()->index] : builder.add(std::move(node));
  });
}

NodeId materialize(Builder& builder, NodeId x, std::string reason, std::int64_t pitch) {
  Node node = builder[x];
  node.op = op::Materialize{.reason = std::move(reason), .pitch = pitch};
  node.args = {x};
  node.regions.clear();
  return builder.add(std::move(node));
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

std::vector<bool> find_constants(const Graph& graph) { return find_unvarying(graph, is_input); }

std::vector<bool> find_common(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, is_tiled_input) ? find_unvarying(graph, is_tiled_input)
                                                          : std::vector<bool>(graph.nodes.size());
}

bool keeps_order(const Graph& graph, const Node& node) {
  const auto* transpose = node.as<op::Transpose>();
  if (transpose == nullptr) return node.as<op::Reshape>() != nullptr;
  Axes moved = transpose->order;
  std::erase_if(moved, [&](int axis) { return graph[node.args[0]].shape[axis] == 1; });
  return std::ranges::is_sorted(moved);
}

NodeId behind_reshapes(const Graph& graph, NodeId x) {
  while (keeps_order(graph, graph[x])) x = graph[x].args[0];
  return x;
}

}  // namespace wavefuse::core
