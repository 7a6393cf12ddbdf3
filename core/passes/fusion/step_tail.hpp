// What follows a step, done as the step writes its result: maps, and views that give each element one place or none.
#pragma once

#include "passes/fusion/draft.hpp"
#include "plan/plan.hpp"

namespace wavefuse::core {

struct StepTail {
  NodeId step;
  NodeId end;  // the value that is stored
  Variables axes;
  Indices at;  // the place in `end` of the step's element at `axes`, where the guards hold
  std::vector<Guard> guards;
};

// The tail that only stores the step's result.
StepTail bare_tail(const Graph& graph, NodeId step);
// The tail up to the first value that `is_stored`, if all that reads the step leads there in such a way.
std::optional<StepTail> find_tail(const Graph& graph, const std::vector<std::vector<NodeId>>& users, NodeId step,
                                  const std::function<bool(NodeId)>& is_stored);

FusedStep fused_step(const Graph& graph, const StepTail& tail, const Draft::Memory& memory, const Storage& destination,
                     std::set<StageId>& stages);

}  // namespace wavefuse::core
