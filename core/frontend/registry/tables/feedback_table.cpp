// wf_builder_feedback over the builders of ir/regions.
#include "frontend/registry/tables/feedback_table.hpp"

#include "frontend/registry/tables/crossing.hpp"
#include "ir/regions/loop.hpp"
#include "ir/regions/recurrence.hpp"

namespace wavefuse::core::crossing {
namespace {

void check_callback(const StageCall& call, wf_status status) {
  if (status == WF_OK) return;
  if (call.failure) std::rethrow_exception(call.failure);
  call.invalid("a round or a step failed, and gave no reason");
}

std::vector<NodeId> checked_nodes(const StageCall& call, const std::vector<wf_array>& handles) {
  return nodes(call, handles.data(), static_cast<std::int32_t>(handles.size()));
}

std::vector<NodeId> repeat_rounds(StageCall& call, const wf_loop* given) {
  const wf_loop table = grown(list(call, given, 1).front());
  if (table.round == nullptr) call.invalid("a loop has no round");
  call.context.computed = true;
  Loop loop{table.times, nodes(call, table.first, table.count)};
  for (std::size_t i = 0; i < loop.first.size(); i++) loop.names.push_back(fmt::format("carried value {}", i));
  loop.round = [&](const std::vector<NodeId>& carried, NodeId iteration) {
    std::vector<wf_array> next(carried.size(), -1);
    wf_array until = -1;
    check_callback(call, table.round(table.closure, carried.data(), iteration, next.data(), &until));
    return LoopRound{checked_nodes(call, next), until == -1 ? std::nullopt : std::optional(call.node(until))};
  };
  LoopResults results = build_loop(builder_of(call), std::move(loop));
  results.last.push_back(results.count);
  return results.last;
}

std::vector<StepValue> step_values(const StageCall& call, const wf_step_value* values, std::int32_t count) {
  std::vector<StepValue> checked;
  for (const auto [array, width] : list(call, values, count)) checked.push_back({call.node(array), width});
  return checked;
}

std::vector<NodeId> recur_along(StageCall& call, const wf_recurrence* given) {
  const wf_recurrence table = grown(list(call, given, 1).front());
  const auto native = std::make_shared<const NativeStep>(table.native, call.stage.library);
  if (table.step == nullptr || table.result_count < 1) call.invalid("a recurrence has no step or no result");
  call.context.computed = true;
  Recurrence recurrence{table.axis, step_values(call, table.inputs, table.input_count),
                        step_values(call, table.states, table.state_count)};
  recurrence.step = [&](const std::vector<NodeId>& samples, const std::vector<NodeId>& states) {
    std::vector<wf_array> results(table.result_count, -1);
    std::vector<wf_array> next(states.size(), -1);
    check_callback(call, table.step(table.closure, samples.data(), states.data(), results.data(), next.data()));
    return RecurrenceStep{checked_nodes(call, results), checked_nodes(call, next)};
  };
  if (table.native.advance != nullptr) recurrence.native = native;
  return build_recurrence(builder_of(call), std::move(recurrence));
}

}  // namespace

const wf_builder_feedback& feedback_table() {
  static constexpr wf_builder_feedback table{
      .size = sizeof table, .repeat = Guarded<repeat_rounds>::run, .recur = Guarded<recur_along>::run};
  return table;
}

}  // namespace wavefuse::core::crossing
