#include "ir/builder.hpp"
#include "ir/ops/iota.hpp"
#include "ir/ops/views/broadcast.hpp"
#include "ir/ops/views/reshape.hpp"
#include "passes/split/sweep.hpp"

namespace wavefuse::core {
namespace {

// Positions in C order as a sum over the axes, which unlike a reshaped count can be cut along any of them.
NodeId flat_positions(Builder& builder, const Shape& shape) {
  const NodeId like = builder.broadcast(builder.scalar(0.0), shape);
  NodeId flat = builder.scalar(0.0);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const NodeId before = builder.map(WF_MAP_MULTIPLY, {flat, builder.length(shape[axis])});
    flat = builder.map(WF_MAP_ADD, {before, builder.index(like, axis)});
  }
  return flat;
}

}  // namespace

Graph with_generator(const Graph& graph, int slot, const Graph& generator) {
  Graph result{.stages = graph.stages};
  Builder builder(result);
  builder.set_stage(graph[graph.inputs[slot]].stage);
  std::vector<NodeId> renamed;
  for (Node node : generator.nodes) {
    const bool counts = node.as<op::Reshape>() != nullptr && generator[node.args[0]].as<op::Iota>() != nullptr &&
                        std::count(node.shape.begin(), node.shape.end(), 1) + 1 < node.rank();
    for (NodeId& arg : node.args) arg = renamed[arg];
    node.stage = -1;
    renamed.push_back(counts ? flat_positions(builder, node.shape) : builder.add(std::move(node)));
  }

  const auto shift = static_cast<NodeId>(result.nodes.size());
  for (Node node : graph.nodes) {
    for (NodeId& arg : node.args) arg += shift;
    result.nodes.push_back(std::move(node));
  }
  for (const NodeId id : graph.inputs) result.inputs.push_back(id + shift);
  for (const NodeId id : graph.outputs) result.outputs.push_back(id + shift);
  Node& input = result.nodes[result.inputs[slot]];
  input.op = op::Broadcast{};
  input.args = {renamed[generator.outputs.front()]};
  return result;
}

}  // namespace wavefuse::core
