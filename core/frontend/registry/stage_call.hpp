// One call of a stage's `build`, and the host's side of the builder that it is given.
#pragma once

#include <exception>
#include <map>

#include "frontend/config/diagnostics.hpp"
#include "frontend/registry/arguments.hpp"
#include "frontend/registry/oscillators.hpp"
#include "frontend/registry/registry.hpp"
#include "frontend/registry/scope.hpp"

namespace wavefuse::core {

// What every stage of one graph shares.
struct BuildContext {
  Graph& graph;
  Scope& scope;
  const Registry& registry;
  Oscillators& oscillators;
  std::function<void(const std::string&)> warn;
  std::vector<Extent> symbols;            // wf_extent::symbol n stands for entry n - 1
  std::vector<const StageInfo*> callers;  // the stages that are building, outermost first
  bool computed = false;                  // the config's present stage has done more than move elements
};

// Checks the numbers of inputs and results, runs the stage, and gives its first `count` results. A fault names the
// stage.
std::vector<NodeId> call_stage(BuildContext& context, const StageInfo& stage, const std::vector<NodeId>& inputs,
                               const Arguments& arguments, int count);

// What a wf_context points to, while a stage builds.
struct StageCall {
  BuildContext& context;
  const StageInfo& stage;
  const Arguments& arguments;
  std::exception_ptr failure;
  std::map<NodeId, DType> asked_dtypes;  // casts to single precision that a widening builder made double

  // Rejects a handle that the builder never gave out.
  NodeId node(wf_array handle) const;
  // Blames the plugin.
  [[noreturn]] void invalid(std::string_view what) const;
  // The stage that this one means by a name.
  const StageInfo& callee(std::string_view name) const;
};

}  // namespace wavefuse::core
