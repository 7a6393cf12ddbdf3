#include "ir/regions/extract.hpp"

#include <map>
#include <set>

#include "ir/ops/input.hpp"
#include "ir/ops/parameter.hpp"
#include "ir/ops/scalar.hpp"
#include "ir/ops/views/broadcast.hpp"

namespace wavefuse::core {
namespace {

Node leaf_like(Node node, Operation op) {
  node.op = std::move(op);
  node.args.clear();
  node.regions.clear();
  return node;
}

// Literals cost nothing to repeat, and a broadcast would only grow on its way through memory.
bool is_free(const Node& node) { return node.as<op::Scalar>() != nullptr || node.as<op::Broadcast>() != nullptr; }

}  // namespace

NodeId parameter_like(Builder& builder, NodeId like) { return builder.add(leaf_like(builder[like], op::Parameter{})); }

Dependence::Dependence(const Graph& graph, const std::vector<NodeId>& parameters)
    : first_(parameters.empty() ? static_cast<NodeId>(graph.nodes.size()) : std::ranges::min(parameters)),
      depends_(graph.nodes.size() - first_) {
  for (const NodeId id : parameters) depends_[id - first_] = true;
  for (NodeId id = first_; id < std::ssize(graph.nodes); id++) {
    if (std::ranges::any_of(graph[id].args, std::cref(*this))) depends_[id - first_] = true;
  }
}

Region extract_region(const Graph& graph, const std::vector<NodeId>& parameters, const std::vector<NodeId>& outputs) {
  const Dependence varies(graph, parameters);
  std::set<NodeId> inside;
  std::set<NodeId> outside;
  for (std::vector<NodeId> waiting = outputs; !waiting.empty();) {
    const NodeId id = waiting.back();
    waiting.pop_back();
    if (!varies(id) && !is_free(graph[id])) {
      outside.insert(id);
    } else if (inside.insert(id).second) {
      waiting.insert(waiting.end(), graph[id].args.begin(), graph[id].args.end());
    }
  }

  const auto body = std::make_shared<Graph>();
  Builder builder(*body);
  builder.allow_any_rank();
  Region region{body, {outside.begin(), outside.end()}};
  std::map<NodeId, NodeId> renamed;
  for (const auto& inputs : {parameters, region.captured}) {
    for (const NodeId id : inputs) {
      const op::Input input{static_cast<int>(body->inputs.size())};
      renamed[id] = body->inputs.emplace_back(builder.add(leaf_like(graph[id], input)));
    }
  }
  for (const NodeId id : inside) {
    if (renamed.contains(id)) continue;
    Node node = graph[id];
    for (NodeId& arg : node.args) arg = renamed.at(arg);
    renamed[id] = builder.add(std::move(node));
  }
  for (const NodeId id : outputs) builder.output(renamed.at(id));
  return region;
}

}  // namespace wavefuse::core
