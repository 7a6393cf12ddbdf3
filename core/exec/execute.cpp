#include "exec/execute.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "exec/tune.hpp"

namespace wavefuse::core {
namespace {

void check_fits(const Plan& plan, Device& device) {
  const std::int64_t needed = peak_bytes(plan);
  const std::int64_t available = device.free_bytes();
  if (needed <= available) return;
  throw Error(Fault::running, fmt::format("out of memory: the pipeline needs {}, and {} has {} free",
                                          format_bytes(needed), device.info().id, format_bytes(available)));
}

}  // namespace

PlanOptions choose_options(const Graph& graph, const DeviceInfo& device, const ExecuteOptions& options) {
  return options.fuse ? remembered_options(graph, device) : PlanOptions{.fuse = false};
}

Plan choose_plan(const Graph& graph, const DeviceInfo& device, const ExecuteOptions& options) {
  return make_plan(graph, device.target, choose_options(graph, device, options));
}

Compiled compile(const Graph& graph, Device& device, const ExecuteOptions& options) {
  Plan plan = choose_plan(graph, device.info(), options);
  if (options.check_fit) check_fits(plan, device);
  if (options.tune && options.fuse) plan = make_plan(graph, device.info().target, tune(graph, device));
  const bool in_place = options.in_place && write_over_input(plan, options.in_place->first, options.in_place->second);
  auto executable = device.compile(plan, {.measure = options.measure || options.tune,
                                          .tune = options.tune,
                                          .check_steps = !options.fuse,
                                          .watch = options.watch});
  return {std::move(plan), std::move(executable), in_place};
}

void warn_of_transfers(const Plan& plan, const Warn& warn) {
  for_each_step(plan, [&](const Plan& own, const Step& step) {
    if (!runs_on_host(own, step) || !std::holds_alternative<CustomStep>(step.work)) return;
    warn(fmt::format("'{}' has no CUDA code, so its data is downloaded and uploaded again on every run",
                     stage_names(own, step)),
         location_of(own, step));
  });
}

DeviceSpan Residency::allocate(std::size_t bytes) { return allocations_.emplace_back(device_.allocate(bytes))->span(); }

void Residency::add_input(ConstHostSpan data) {
  const std::optional<DeviceSpan> shared = device_.share(data);
  bindings_.inputs.push_back(shared ? *shared : allocate(data.size()));
  if (!shared) device_.upload(data, bindings_.inputs.back(), bindings_.stream);
}

void Residency::add_output(HostSpan data) {
  const std::optional<DeviceSpan> shared = device_.share(data);
  bindings_.outputs.push_back(shared ? *shared : allocate(data.size()));
  if (!shared) downloads_.emplace_back(bindings_.outputs.back(), data);
}

void Residency::generate_input(const Graph& generator) {
  add_input(bytes_of(generator[generator.outputs.front()]));
  const Compiled compiled = compile(generator, device_, {});
  compiled.executable->run({{}, {bindings_.inputs.back()}, bindings_.stream});
  device_.synchronize(bindings_.stream);
}

void Residency::download() {
  for (const auto& [from, to] : downloads_) device_.download(from, to, bindings_.stream);
  device_.synchronize(bindings_.stream);
}

std::vector<double> time_runs(Executable& executable, Device& device, const Bindings& bindings, int runs) {
  const auto once = [&] { return device.time(bindings.stream, [&] { executable.run(bindings); }); };
  once();
  constexpr double budget_ms = 500;
  const double warm = std::max(once(), 1e-3);
  std::vector<double> times(runs > 0 ? runs : static_cast<int>(std::clamp(budget_ms / warm, 5.0, 200.0)));
  std::generate(times.begin(), times.end(), once);
  std::sort(times.begin(), times.end());
  return times;
}

}  // namespace wavefuse::core
