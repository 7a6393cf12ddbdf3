#include <fmt/core.h>

#include "common.hpp"

namespace wavefuse::cli {
namespace {

// Each buffer counts once, however often the step reads it.
std::int64_t bytes_moved(const core::Plan& plan, const core::Step& step) {
  std::int64_t bytes = 0;
  for (const auto& buffers : {buffers_read(step), buffers_written(step)}) {
    for (const core::BufferId buffer : std::set(buffers.begin(), buffers.end())) bytes += plan.buffers[buffer].bytes();
  }
  return bytes;
}

Json profile_steps(const core::Compiled& compiled, const core::Bindings& bindings) {
  constexpr int repeats = 5;
  const core::Plan& plan = compiled.plan;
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

}  // namespace

int bench(const Options& options) {
  if (options.chunk != 0 || options.memory_bytes != 0) {
    core::reject("'bench' keeps all of the data on the device, so --chunk and --memory do not apply",
                 "time 'run' instead");
  }
  const core::DeviceChoice choice = core::parse_device(options.device);
  core::Job job = load_job(options);
  const core::Graph graph = job.describe({.sinks = false}).graph;
  if (job.has_open_length()) core::reject("'bench' needs inputs of known length", "read from a file instead of a pipe");
  const auto device = core::open_device(choice, options.threads);
  core::ExecuteOptions settings = execute_options(options);
  settings.measure = true;
  const core::Compiled compiled = compile(graph, *device, settings);
  warn_of_transfers(compiled.plan, print_warning);

  core::Residency residency(*device);
  for (core::InputSource& source : job.sources()) make_resident(source, residency);
  for (const core::NodeId output : graph.outputs) residency.add_output(bytes_of(graph[output]));
  const std::vector<double> times = time_runs(*compiled.executable, *device, residency.bindings(), options.runs);
  const double median = times[times.size() / 2];
  const Json steps = profile_steps(compiled, residency.bindings());

  if (options.json) {
    print_json({{"device", device->info().id},
                {"device_name", device->info().name},
                {"median_ms", median},
                {"min_ms", times.front()},
                {"max_ms", times.back()},
                {"runs", times.size()},
                {"peak_bytes", compiled.peak_bytes()},
                {"steps", steps}});
    return 0;
  }
  fmt::print("device: {}\nmedian: {:.4g} ms over {} runs ({:.4g} to {:.4g})\npeak memory: {}\n\n",
             device_label(device->info()), median, times.size(), times.front(), times.back(),
             core::format_bytes(compiled.peak_bytes()));
  std::vector<std::vector<std::string>> rows{{"ms", "GB/s", "step", "stages"}};
  for (const Json& step : steps) {
    rows.push_back({fmt::format("{:.4g}", step["ms"].get<double>()),
                    fmt::format("{:.4g}", step["gb_per_s"].get<double>()), step["kind"], step["stages"]});
  }
  print_table(rows);
  return 0;
}

}  // namespace wavefuse::cli
