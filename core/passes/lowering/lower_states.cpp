#include "ir/ops/input.hpp"
#include "ir/ops/materialize.hpp"
#include "ir/ops/result.hpp"
#include "ir/ops/state.hpp"
#include "passes/passes.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

using Copy = op::Materialize::Copy;

// A step that carries state leaves its last result where it found its last argument.
bool is_left_in_place(const Graph& graph, const Carry& carry) {
  const auto* result = graph[carry.next].as<op::Result>();
  if (result == nullptr) return false;
  const Node& step = graph[producer_of(graph, carry.next)];
  if (!carries_state(step) || result->index + 1 != std::ssize(step.results)) return false;
  return graph[step.args.back()].args == std::vector{graph.inputs[carry.slot]};
}

}  // namespace

Graph lower_states(const Graph& graph) {
  if (graph.carries.empty()) return graph;
  std::map<int, NodeId> memory;
  Graph result = rewrite(graph, [&](Builder& builder, Node node, NodeId) {
    if (node.as<op::State>() == nullptr) return builder.add(std::move(node));
    const int slot = node.as<op::State>()->slot;
    const std::vector<NodeId> first = std::exchange(node.args, {});
    node.op = op::Input{slot};
    memory[slot] = builder.add(std::move(node));
    return first.empty() ? memory[slot]
                         : builder.apply(op::Materialize{"it starts a state", Copy::always, 0, slot}, first);
  });
  for (const auto& [slot, id] : memory) result.inputs[slot] = id;

  // Every next value is computed before any state is replaced, since one may be made of another.
  Builder builder(result);
  std::vector<Carry*> copied;
  for (std::size_t i = 0; i < graph.carries.size(); i++) {
    if (!is_left_in_place(graph, graph.carries[i])) copied.push_back(&result.carries[i]);
  }
  for (Carry* carry : copied)
    carry->next = builder.apply(op::Materialize{"it is the next state", Copy::always}, {carry->next});
  for (Carry* carry : copied) {
    carry->next =
        builder.apply(op::Materialize{"it is kept for the next run", Copy::always, 0, carry->slot}, {carry->next});
  }
  return result;
}

}  // namespace wavefuse::core
