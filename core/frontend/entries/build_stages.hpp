#pragma once

#include "config/config.hpp"
#include "config/diagnostics.hpp"
#include "registry/registry.hpp"
#include "registry/scope.hpp"

namespace wavefuse::core {

struct BuiltValues {
  std::vector<NodeId> stages;   // each of the config's stages' results
  std::vector<NodeId> outputs;  // what each output takes
};

// Adds the config's stages to a graph whose inputs are already defined in `scope`. Faults go to `errors`, and leave
// failed_value behind; the stages after one are still checked as far as they can be.
BuiltValues build_stages(const Config& config, const Registry& registry, Graph& graph, Scope& scope, const Warn& warn,
                         ErrorCollector& errors);

// Starts a new entry of Graph::stages, to which the builder's next nodes belong.
void begin_stage(Graph& graph, Builder& builder, const std::string& name, const Location& location);

}  // namespace wavefuse::core
