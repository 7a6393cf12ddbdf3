#include "frontend/entries/build_stages.hpp"

#include <fmt/core.h>

#include "frontend/entries/entry.hpp"

namespace wavefuse::core {
namespace {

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

std::vector<PluginPath> plugin_paths(const Config& config, const std::vector<std::string>& more) {
  std::vector<PluginPath> paths;
  for (const Yaml& path : config.plugins) paths.push_back({path.text, path.location()});
  for (const std::string& path : more) paths.push_back({path, {}});
  return paths;
}

void begin_stage(Graph& graph, Builder& builder, const std::string& name, const Location& location) {
  builder.set_stage(static_cast<StageId>(graph.stages.size()));
  graph.stages.push_back({name, location});
}

BuiltValues build_stages(const Config& config, const Registry& registry, Graph& graph, Scope& scope, const Warn& warn,
                         ErrorCollector& errors, std::vector<Oscillator> earlier) {
  BuiltValues built{.oscillators = {std::move(earlier)}};
  EntryContext context{config, registry, graph, warn, built.oscillators};
  NodeId previous = scope.find(config.inputs.front().name, no_value);
  for (const StageEntry& entry : config.stages) {
    built.stages.push_back(previous = build_entry({context, scope, entry, previous}, errors));
  }
  for (const OutputEntry& output : config.outputs) {
    NodeId& value = built.outputs.emplace_back(failed_value);
    errors.attempt(output.location, [&] { value = output_value(config, output, scope, previous); });
  }
  return built;
}

}  // namespace wavefuse::core
