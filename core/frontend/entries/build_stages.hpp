#pragma once

#include "frontend/config/config.hpp"
#include "frontend/config/diagnostics.hpp"
#include "frontend/registry/oscillators.hpp"
#include "frontend/registry/registry.hpp"
#include "frontend/registry/scope.hpp"

namespace wavefuse::core {

struct BuiltValues {
  std::vector<NodeId> stages;   // the first result of each of the config's stages
  std::vector<NodeId> outputs;  // what each output takes
  Oscillators oscillators;
};

// Adds the config's stages to a graph whose inputs are already defined in `scope`. Faults go to `errors`, and leave
// failed_value behind; the stages after one are still checked as far as they can be.
BuiltValues build_stages(const Config& config, const Registry& registry, Graph& graph, Scope& scope, const Warn& warn,
                         ErrorCollector& errors, std::vector<Oscillator> earlier = {});

// The config's own plugins, and then `more`.
std::vector<PluginPath> plugin_paths(const Config& config, const std::vector<std::string>& more);

// Starts a new entry of Graph::stages, to which the builder's next nodes belong.
void begin_stage(Graph& graph, Builder& builder, const std::string& name, const Location& location);

}  // namespace wavefuse::core
