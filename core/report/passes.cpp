#include "report/passes.hpp"

#include "stream/job_schedule.hpp"

namespace wavefuse::core {

Json passes_json(const Job& job, const RunOptions& options, const Target& target) {
  Json passes = Json::array();
  if (is_small_and_unsplit(job, options)) return passes;
  constexpr std::int64_t ample = std::int64_t{1} << 60;
  const int workers = std::max(1, static_cast<int>(options.device.indices.size()));
  const JobSchedule planned = schedule_job(job, job.describe(), options, {target, ample, ample, workers});
  if (planned.spread) passes.push_back({{"spread", planned.spread->shape.sizes}});
  const Schedule& schedule = planned.spread ? planned.spread->rest : planned.schedule;
  for (const PlannedSweep& each : schedule.sweeps) {
    const Sweep& sweep = each.sweep;
    if (sweep.slot < 0) continue;
    const InputSource* source = sweep.slot < std::ssize(job.sources()) ? &job.sources()[sweep.slot] : nullptr;
    const Node& swept = sweep.graph[sweep.graph.inputs[sweep.slot]];
    Json outputs = Json::array();
    const auto add_outputs = [&](const Sweep& writer) {
      for (const Product& product : writer.products) {
        if (product.kind == Product::Kind::output) outputs.push_back(planned.description.sinks[product.slot].name());
      }
    };
    add_outputs(sweep);
    for (const PlannedSweep& follower : each.followers) add_outputs(follower.sweep);
    passes.push_back(
        {{"over", source != nullptr ? source->name : "the result of " + sweep.graph.stages[swept.stage].name},
         {"axis", source != nullptr ? source->layout.order[sweep.axis()] : sweep.axis()},
         {"chunk", each.step},
         {"writes", outputs},
         {"peak_bytes", each.peak_bytes}});
  }
  return passes;
}

}  // namespace wavefuse::core
