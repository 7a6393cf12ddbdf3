// One call of a stage's `build`, and the host's side of the builder that it is given.
#pragma once

#include <exception>
#include <map>

#include "config/diagnostics.hpp"
#include "registry/arguments.hpp"
#include "registry/registry.hpp"
#include "registry/scope.hpp"

namespace wavefuse::core {

// What every stage of one graph shares.
struct BuildContext {
  Graph& graph;
  Scope& scope;
  const Registry& registry;
  std::function<void(const std::string&)> warn;
  std::vector<Extent> symbols;  // wf_extent::symbol n stands for entry n - 1
  int depth = 0;                // of stages that call stages
};

// Checks the number of inputs, and runs the stage. A fault names the stage.
NodeId call_stage(BuildContext& context, const StageInfo& stage, const std::vector<NodeId>& inputs,
                  const Arguments& arguments);

// What a wf_context points to, while a stage builds.
struct StageCall {
  BuildContext& context;
  const StageInfo& stage;
  const Arguments& arguments;
  std::exception_ptr failure;
  std::map<NodeId, DType> asked_dtypes;  // casts to single precision that a widening builder made double

  // Rejects a handle that the builder never gave out.
  NodeId node(wf_array handle) const;
};

wf_builder builder_table(StageCall& call);

}  // namespace wavefuse::core
