#include "frontend/registry/stage_call.hpp"

#include <fmt/core.h>

#include "frontend/registry/tables/crossing.hpp"

namespace wavefuse::core {
namespace {

constexpr std::size_t deepest_call = 32;

void check_input_count(const wf_stage& stage, int count) {
  if (count >= stage.min_inputs && (stage.max_inputs < 0 || count <= stage.max_inputs)) return;
  const bool few = count < stage.min_inputs;
  const int bound = few ? stage.min_inputs : stage.max_inputs;
  const char* qualifier = stage.min_inputs == stage.max_inputs ? "" : few ? "at least " : "at most ";
  reject(fmt::format("'{}' takes {}{} input{}, not {}", stage.name, qualifier, bound, bound == 1 ? "" : "s", count),
         few ? "list them, as in 'in: [_, other]', where _ is the result above" : "");
}

void check_result_count(const StageInfo& stage, int count) {
  const int most = stage.results.count;
  if (count >= 1 && count <= most) return;
  reject(fmt::format("'{}' gives {} result{}, not {}", stage.table.name, most, most == 1 ? "" : "s", count));
}

std::vector<NodeId> build(StageCall& call, const std::vector<NodeId>& inputs, int count) {
  const wf_builder table = crossing::builder_table(call);
  const StageInfo& stage = call.stage;
  const auto function = count == 1 ? stage.table.build : stage.results.build;
  std::vector<NodeId> results(stage.results.count, -1);
  wf_status status = WF_FAILED;
  try {
    status = function(&table, inputs.data(), static_cast<std::int32_t>(inputs.size()), call.arguments.values(),
                      results.data());
  } catch (...) {
    reject(fmt::format("the plugin '{}' is faulty: {}", stage.file, escaped_exception()));
  }
  if (status == WF_OK) {
    results.resize(count);
    for (const NodeId result : results) call.node(result);
    return results;
  }
  if (call.failure) std::rethrow_exception(call.failure);
  reject(fmt::format("the plugin '{}' failed and gave no reason", stage.file));
}

}  // namespace

NodeId StageCall::node(wf_array handle) const {
  if (handle < 0 || static_cast<std::size_t>(handle) >= context.graph.nodes.size()) {
    invalid(fmt::format("{} is not an array", handle));
  }
  return handle;
}

void StageCall::invalid(std::string_view what) const {
  reject(fmt::format("the plugin '{}' built an invalid graph: {}", stage.file, what));
}

const StageInfo& StageCall::callee(std::string_view name) const {
  const StageInfo& first = context.registry.stage(name);
  const bool is_building = std::count(context.callers.begin(), context.callers.end(), &first) != 0;
  return stage.built_in || is_building ? context.registry.built_in_stage(name) : first;
}

std::vector<NodeId> call_stage(BuildContext& context, const StageInfo& stage, const std::vector<NodeId>& inputs,
                               const Arguments& arguments, int count) {
  const std::string quoted = fmt::format("'{}'", stage.table.name);
  check_input_count(stage.table, static_cast<int>(inputs.size()));
  check_result_count(stage, count);
  if (context.callers.size() >= deepest_call)
    reject(fmt::format("{} of '{}' calls itself without end", quoted, stage.file));

  StageCall call{context, stage, arguments};
  context.callers.push_back(&stage);
  const std::unique_ptr<BuildContext, void (*)(BuildContext*)> leave(&context,
                                                                     [](auto* it) { it->callers.pop_back(); });
  try {
    return build(call, inputs, count);
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(quoted) != std::string_view::npos) throw;
    throw Error(error.fault, fmt::format("in {}: {}", quoted, error.what()), error.hint, error.location);
  }
}

}  // namespace wavefuse::core
