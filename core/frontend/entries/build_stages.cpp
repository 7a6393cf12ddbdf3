#include "registry/build_stages.hpp"

#include <fmt/core.h>

#include "registry/stage_call.hpp"

namespace wavefuse::core {
namespace {

NodeId find_value(const Scope& scope, const Yaml& name, NodeId previous) {
  NodeId value = failed_value;
  at_location(name.location(), [&] { value = scope.find(name.text, previous); });
  return value;
}

NodeId build_stage(BuildContext& context, const StageEntry& entry, NodeId previous) {
  const StageInfo& stage = context.registry.stage(entry.name);
  std::vector<NodeId> inputs;
  for (const Yaml& name : entry.in) inputs.push_back(find_value(context.scope, name, previous));
  if (entry.in.empty() && stage.table.max_inputs != 0) inputs.push_back(previous);
  try {
    const Arguments arguments(stage, entry, context.scope, inputs.empty() ? previous : inputs.front());
    if (std::count(inputs.begin(), inputs.end(), failed_value) != 0) return failed_value;
    return call_stage(context, stage, inputs, arguments);
  } catch (const AlreadyReported&) {
    return failed_value;
  }
}

NodeId output_value(const Config& config, const OutputEntry& output, const Scope& scope, NodeId last) {
  if (output.from) return find_value(scope, output.from, last);
  if (config.outputs.size() == 1 && !scope.has(output.name)) return last;
  try {
    return scope.find(output.name, no_value);
  } catch (const Error& error) {
    reject(fmt::format("no value is named '{}'", output.name),
           fmt::format("put 'as: {}' on a stage, or give this output a 'from'; {}", output.name, error.hint));
  }
}

}  // namespace

void begin_stage(Graph& graph, Builder& builder, const std::string& name, const Location& location) {
  builder.set_stage(static_cast<StageId>(graph.stages.size()));
  graph.stages.push_back({name, location});
}

BuiltValues build_stages(const Config& config, const Registry& registry, Graph& graph, Scope& scope, const Warn& warn,
                         ErrorCollector& errors) {
  BuildContext context{graph, scope, registry};
  BuiltValues built;
  NodeId previous = scope.find(config.inputs.front().name, no_value);
  for (const StageEntry& entry : config.stages) {
    begin_stage(graph, scope.builder(), entry.name, entry.location);
    context.warn = [&](const std::string& message) { warn(message, entry.location); };
    NodeId result = failed_value;
    errors.attempt(entry.location, [&] { result = build_stage(context, entry, previous); });
    for (const std::string& message : scope.builder().take_warnings()) context.warn(message);
    if (entry.as) errors.attempt(entry.as.location(), [&] { scope.define(entry.as.text, result); });
    built.stages.push_back(previous = result);
  }
  for (const OutputEntry& output : config.outputs) {
    NodeId& value = built.outputs.emplace_back(failed_value);
    errors.attempt(output.location, [&] { value = output_value(config, output, scope, previous); });
  }
  return built;
}

}  // namespace wavefuse::core
