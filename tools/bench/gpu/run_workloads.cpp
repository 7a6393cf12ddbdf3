#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "suites.hpp"
#include "workloads.hpp"

namespace {

// Bytes read and written in a millisecond.
double copy_rate() {
  const Array from(wavefuse::DType::float32, std::size_t{512} << 20);
  const Array to(from.dtype, from.bytes);
  from.randomize(1);
  const double ms =
      device_ms([&] { CHECK(cudaMemcpyAsync(to.as<void>(), from.as<void>(), from.bytes, cudaMemcpyDeviceToDevice)); });
  return 2.0 * static_cast<double>(from.bytes) / ms;
}

nlohmann::json run_workload(const Workload& workload, const wavefuse::Plan& plan, double rate) {
  const std::vector<Array> inputs(plan.inputs().begin(), plan.inputs().end());
  const Array output(plan.outputs().front());
  const Work ours = bind(plan, inputs, output);
  const Work chain = workload.chain(inputs, output);

  unsigned seed = 0;
  const auto error_on_new_data = [&](const Work& work) {
    std::vector<Array> wide;
    for (const Array& input : inputs) {
      input.randomize(++seed);
      wide.push_back(input.widened());
    }
    const Array expected(wavefuse::DType::float64, output.bytes * (output.is_double() ? 1 : 2));
    workload.chain(wide, expected)();
    output.poison();
    work();
    return output.error_from(expected);
  };
  const double chain_error = error_on_new_data(chain);
  const double before = error_on_new_data(ours);
  const auto time = workload.latency ? latency_ms : device_ms;
  const double chain_ms = time(chain);
  const double ms = time(ours);
  const double after = error_on_new_data(ours);

  // The floor is each input read once and the output written once, at the speed of a copy.
  auto bytes = static_cast<double>(output.bytes);
  for (const Array& input : inputs) bytes += static_cast<double>(input.bytes);
  const double bound = error_bound(output.is_double());
  const bool correct = before <= bound && after <= bound && chain_error <= 10 * bound;
  fmt::print("{:<22}{:>9.4f}{:>9.4f}{:>7.2f}{:>7.2f}{:>7.0f}%{:>8}{:>9.0f}{:>9.1e}{}\n", workload.name, chain_ms, ms,
             chain_ms / ms, workload.target, 100 * bytes / rate / ms, plan.kernel_count(),
             static_cast<double>(plan.peak_bytes()) / (1 << 20), std::max(before, after),
             !correct                          ? "  WRONG"
             : chain_ms / ms < workload.target ? "  below target"
                                               : "");
  return {{"name", workload.name},
          {"chain_ms", chain_ms},
          {"ms", ms},
          {"ratio", chain_ms / ms},
          {"target", workload.target},
          {"floor_ms", bytes / rate},
          {"kernels", plan.kernel_count()},
          {"peak_bytes", plan.peak_bytes()},
          {"error", std::max(before, after)},
          {"correct", correct}};
}

}  // namespace

nlohmann::json run_workloads(const Settings& settings) {
  std::vector<Workload> chosen = workloads();
  std::erase_if(chosen, [&](const Workload& workload) {
    return !settings.only.empty() && std::count(settings.only.begin(), settings.only.end(), workload.name) == 0;
  });
  // Compiling takes longer than measuring, so it is done on all cores first. Tuning needs the device to itself.
  std::vector<std::future<wavefuse::Plan>> plans;
  plans.reserve(chosen.size());
  for (const Workload& workload : chosen) {
    plans.push_back(std::async(settings.tune ? std::launch::deferred : std::launch::async, [&] {
      const wavefuse::Options options{.params = workload.params, .device = "cuda:0", .tune = settings.tune};
      return wavefuse::Pipeline(settings.configs + "/" + workload.config, options).plan(workload.inputs);
    }));
  }
  for (const auto& plan : plans) plan.wait();

  const double rate = copy_rate();
  fmt::print("A plain copy runs at {:.0f} GB/s.\n{:<22}{:>9}{:>9}{:>7}{:>7}{:>8}{:>8}{:>9}{:>9}\n", rate / 1e6,
             "workload", "chain ms", "our ms", "ratio", "target", "floor", "kernels", "peak MiB", "error");
  nlohmann::json rows;
  for (std::size_t i = 0; i < chosen.size(); i++) rows.push_back(run_workload(chosen[i], plans[i].get(), rate));
  return rows;
}
