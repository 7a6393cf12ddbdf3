#include "passes.hpp"

#include <fmt/core.h>

#include "runtime/job_schedule.hpp"

namespace wavefuse::cli {

Json passes_of(const core::Job& job, const Options& options, const core::DeviceLimits& limits) {
  const core::RunOptions settings{.device = core::parse_device(options.device),
                                  .execute = execute_options(options),
                                  .chunk = options.chunk,
                                  .memory_bytes = options.memory_bytes};
  Json passes = Json::array();
  if (is_small_and_unsplit(job, settings)) return passes;
  constexpr std::int64_t ample = std::int64_t{1} << 60;
  const core::JobSchedule planned = schedule_job(job, settings, limits, ample, ample);
  if (planned.spread) passes.push_back({{"spread", planned.spread->shape.sizes}});
  const core::Schedule& schedule = planned.spread ? planned.spread->rest : planned.schedule;
  for (const auto& [sweep, step, lanes, peak_bytes] : schedule.sweeps) {
    if (sweep.slot < 0) continue;
    const core::InputSource* source = sweep.slot < std::ssize(job.sources()) ? &job.sources()[sweep.slot] : nullptr;
    const core::Node& swept = sweep.graph[sweep.graph.inputs[sweep.slot]];
    Json outputs = Json::array();
    for (const core::Product& product : sweep.products) {
      if (product.kind == core::Product::Kind::output)
        outputs.push_back(job.recipe().config.outputs[product.slot].name);
    }
    passes.push_back(
        {{"over", source != nullptr ? source->name : "the result of " + sweep.graph.stages[swept.stage].name},
         {"axis", source != nullptr ? source->layout.order[sweep.axis()] : sweep.axis()},
         {"chunk", step},
         {"writes", outputs},
         {"peak_bytes", peak_bytes}});
  }
  return passes;
}

void print_passes(const Json& passes) {
  if (!passes.empty()) fmt::print("\nThose figures are for one whole run. It will be done in chunks instead:\n");
  int number = 0;
  for (const Json& pass : passes) {
    if (pass.contains("spread")) {
      fmt::print("{:>3}. a transform of {}, spread over the GPUs by cuFFT, or in slabs if it cannot take that shape\n",
                 ++number, pass["spread"].dump());
      continue;
    }
    fmt::print("{:>3}. a pass over {}, along axis {}, {} at a time, in {}\n", ++number, pass["over"].get<std::string>(),
               pass["axis"].get<int>(), pass["chunk"].get<std::int64_t>(), core::format_bytes(pass["peak_bytes"]));
  }
}

}  // namespace wavefuse::cli
