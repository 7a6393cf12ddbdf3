#include "runtime/run.hpp"

#include <fmt/core.h>

namespace wavefuse::core {

RunReport run_job(Job& job, const RunOptions& options) {
  if (std::optional<RunReport> report = run_split(job, options)) return std::move(*report);
  RunOptions single = options;
  single.device.indices.resize(std::min<std::size_t>(single.device.indices.size(), 1));
  return run_whole(job, single);
}

bool runs_on_host(const Plan& plan, const Step& step) {
  const auto* custom = std::get_if<CustomStep>(&step.work);
  return plan.limits.gpu && custom != nullptr && custom->custom.code->table.cuda == nullptr;
}

void warn_of_transfers(const Plan& plan, const Warn& warn) {
  for (const Step& step : plan.steps) {
    if (!runs_on_host(plan, step)) continue;
    warn(fmt::format("'{}' has no CUDA code, so its data is downloaded and uploaded again on every run",
                     stage_names(plan, step)),
         step.stages.empty() ? Location() : plan.stages[step.stages.back()].location);
  }
}

}  // namespace wavefuse::core
