#include "passes/make_plan.hpp"

#include "passes/passes.hpp"

namespace wavefuse::core {

Plan make_plan(const Graph& graph, const DeviceLimits& device, const PlanOptions& options) {
  DeviceLimits limits = device;
  if (!options.clusters) limits.cluster_blocks = 1;
  Graph lowered = drop_empty(graph);
  if (!options.fuse) lowered = separate_stages(lowered);
  lowered = lower_convolutions(lowered, limits);
  lowered = lower_transforms(lowered, limits, options.fuse ? options.transforms : Transforms::library);
  lowered = split_reductions(lowered, limits);
  lowered = store_operands(lowered);

  Plan plan = schedule(lowered, fuse(lowered, limits), limits);
  lay_out_memory(plan);
  return plan;
}

std::vector<PlanOptions> plan_candidates(const DeviceLimits& limits) {
  std::vector<PlanOptions> candidates{{}, {true, Transforms::generated}, {true, Transforms::library}};
  if (limits.cluster_blocks > 1) candidates.push_back({true, Transforms::best, false});
  return candidates;
}

}  // namespace wavefuse::core
