#include <set>

#include "exec/event_program.hpp"
#include "ir/events.hpp"
#include "report/json.hpp"

namespace wavefuse::core {
namespace {

// Each buffer counts once, however often the step reads it.
std::int64_t bytes_moved(const Plan& plan, const Step& step) {
  std::int64_t bytes = 0;
  for (const auto& buffers : {buffers_read(step), buffers_written(step)}) {
    for (const BufferId buffer : std::set(buffers.begin(), buffers.end())) bytes += plan.buffers[buffer].bytes();
  }
  return bytes;
}

Json profile_steps(const Compiled& compiled, const Bindings& bindings) {
  constexpr int repeats = 5;
  const Plan& plan = compiled.plan;
  std::vector<std::vector<double>> profiles(repeats);
  for (auto& profile : profiles) profile = compiled.executable->profile(bindings);
  Json steps = Json::array();
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    std::sort(profiles.begin(), profiles.end(), [&](const auto& a, const auto& b) { return a.at(i) < b.at(i); });
    const double milliseconds = profiles[repeats / 2][i];
    const std::int64_t bytes = bytes_moved(plan, plan.steps[i]);
    steps.push_back({{"kind", describe(plan, plan.steps[i])},
                     {"stages", stage_names(plan, plan.steps[i])},
                     {"ms", milliseconds},
                     {"bytes", bytes},
                     {"gb_per_s", milliseconds > 0 ? static_cast<double>(bytes) / milliseconds / 1e6 : 0}});
  }
  return steps;
}

// A run stops to learn how many events there are, so it is timed as a whole.
class TimedEvents final : public Executable {
 public:
  explicit TimedEvents(EventProgram& program) : program_(program) {}
  void run(const Bindings& bindings) override { program_.run(bindings.inputs, bindings.stream); }
  std::vector<double> profile(const Bindings& /*bindings*/) override { return {}; }
  std::int64_t work_bytes() const override { return 0; }

 private:
  EventProgram& program_;
};

Json timing_json(const Device& device, const std::vector<double>& times, std::int64_t peak_bytes, const Json& steps) {
  return {{"device", device.info().id},
          {"device_name", device.info().name},
          {"median_ms", times[times.size() / 2]},
          {"min_ms", times.front()},
          {"max_ms", times.back()},
          {"runs", times.size()},
          {"peak_bytes", peak_bytes},
          {"steps", steps}};
}

}  // namespace

std::string bench_report(Job& job, const RunOptions& options, int runs) {
  if (options.chunk != 0 || options.memory_bytes != 0) {
    reject("'bench' keeps all of the data on the device, so --chunk and --memory do not apply", "time 'run' instead");
  }
  const Graph graph = job.describe({.sinks = false}).graph;
  if (job.has_open_length()) reject("'bench' needs inputs of known length", "read from a file instead of a pipe");
  const auto device = open_device(options.device, options.threads, job.recipe().warn);
  ExecuteOptions settings = options.execute;
  settings.measure = true;
  Residency residency(*device);
  for (InputSource& source : job.sources()) make_resident(source, residency);
  if (has_events(graph)) {
    EventProgram program(graph, *device, settings);
    TimedEvents timed(program);
    const std::vector<double> times = time_runs(timed, *device, residency.bindings(), runs);
    return dumped(timing_json(*device, times, program.first().peak_bytes(), Json::array()));
  }
  const Compiled compiled = compile(graph, *device, settings);
  warn_of_transfers(compiled.plan, job.recipe().warn);
  for (const NodeId output : graph.outputs) residency.add_output(bytes_of(graph[output]));
  const std::vector<double> times = time_runs(*compiled.executable, *device, residency.bindings(), runs);
  return dumped(timing_json(*device, times, compiled.peak_bytes(), profile_steps(compiled, residency.bindings())));
}

}  // namespace wavefuse::core
