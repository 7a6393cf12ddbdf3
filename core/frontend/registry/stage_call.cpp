#include "registry/stage_call.hpp"

#include <fmt/core.h>

namespace wavefuse::core {
namespace {

constexpr int deepest_call = 32;

void check_input_count(const wf_stage& stage, int count) {
  if (count >= stage.min_inputs && (stage.max_inputs < 0 || count <= stage.max_inputs)) return;
  const bool few = count < stage.min_inputs;
  const int bound = few ? stage.min_inputs : stage.max_inputs;
  const char* qualifier = stage.min_inputs == stage.max_inputs ? "" : few ? "at least " : "at most ";
  reject(fmt::format("'{}' takes {}{} input{}, not {}", stage.name, qualifier, bound, bound == 1 ? "" : "s", count),
         few ? "list them, as in 'in: [_, other]', where _ is the result above" : "");
}

NodeId build(StageCall& call, const std::vector<NodeId>& inputs) {
  const wf_builder table = builder_table(call);
  const StageInfo& stage = call.stage;
  wf_array result = -1;
  wf_status status = WF_FAILED;
  try {
    status = stage.table.build(&table, inputs.data(), static_cast<std::int32_t>(inputs.size()), call.arguments.values(),
                               &result);
  } catch (...) {
    reject(fmt::format("the plugin '{}' is faulty: {}", stage.file, escaped_exception()));
  }
  if (status == WF_OK) return call.node(result);
  if (call.failure) std::rethrow_exception(call.failure);
  reject(fmt::format("the plugin '{}' failed and gave no reason", stage.file));
}

}  // namespace

NodeId StageCall::node(wf_array handle) const {
  if (handle < 0 || static_cast<std::size_t>(handle) >= context.graph.nodes.size()) {
    reject(fmt::format("the plugin '{}' built an invalid graph: {} is not an array", stage.file, handle));
  }
  return handle;
}

NodeId call_stage(BuildContext& context, const StageInfo& stage, const std::vector<NodeId>& inputs,
                  const Arguments& arguments) {
  const std::string quoted = fmt::format("'{}'", stage.table.name);
  check_input_count(stage.table, static_cast<int>(inputs.size()));
  if (context.depth >= deepest_call) reject(fmt::format("{} of '{}' calls itself without end", quoted, stage.file));

  StageCall call{context, stage, arguments};
  ++context.depth;
  const std::unique_ptr<int, void (*)(int*)> leave(&context.depth, [](int* depth) { --*depth; });
  try {
    return build(call, inputs);
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(quoted) != std::string_view::npos) throw;
    throw Error(error.fault, fmt::format("in {}: {}", quoted, error.what()), error.hint, error.location);
  }
}

}  // namespace wavefuse::core
