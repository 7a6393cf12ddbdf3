#include "passes/make_plan.hpp"

#include "passes/passes.hpp"

namespace wavefuse::core {

namespace {

Plan plan_whole(const Graph& graph, const DeviceLimits& limits, const PlanOptions& options) {
  Graph lowered = drop_empty(graph);
  if (!options.fuse) lowered = separate_stages(lowered);
  lowered = lower_convolutions(lowered, limits);
  lowered = lower_transforms(lowered, limits, options.fuse ? options.transforms : Transforms::library);
  lowered = store_searched(lowered);
  lowered = split_reductions(lowered, limits);
  lowered = store_operands(lowered);

  Plan plan = schedule(lowered, fuse(lowered, limits), limits);
  lay_out_memory(plan);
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
