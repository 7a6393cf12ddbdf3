#include "passes/make_plan.hpp"

#include "passes/passes.hpp"

namespace wavefuse::core {

namespace {

Plan plan_whole(const Graph& graph, const DeviceLimits& limits, const PlanOptions& options) {
  Graph lowered = drop_empty(graph);
  if (!options.fuse) lowered = separate_stages(lowered);
  lowered = lower_convolutions(lowered, limits);
  const Transforms choice = options.fuse ? options.transforms : Transforms::library;
  lowered = lower_transforms(lowered, limits, choice);
  lowered = store_searched(lowered);
  lowered = split_reductions(lowered, limits);
  lowered = store_operands(lowered);

  Plan plan = schedule(lowered, fuse(lowered, limits), limits);
  lay_out_memory(plan);
  for (Step& step : plan.steps) {
    if (const auto* fft = std::get_if<LibraryFft>(&step.work))
      step.reason = why_library(lengths_of(*fft), limits, choice);
  }
  return plan;
}

}  // namespace

Plan make_plan(const Graph& graph, const DeviceLimits& limits, const PlanOptions& options) {
  Plan plan = plan_whole(graph, limits, options);
  if (!limits.gpu || !options.fuse || !options.tiles || plan.steps.size() < 2) return plan;
  if (auto tile = tile_for_cache(graph, limits)) {
    plan = plan_whole(tile->first, limits, options);
    plan.tiles = std::move(tile->second);
  }
  return plan;
}

std::vector<PlanOptions> plan_candidates(const DeviceLimits& limits) {
  std::vector<PlanOptions> candidates{{}, {true, Transforms::generated}, {true, Transforms::library}};
  if (limits.gpu) candidates.push_back({.tiles = false});
  return candidates;
}

}  // namespace wavefuse::core
