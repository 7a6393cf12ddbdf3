// Random shapes, axes and dtypes: the planner must be right, and never lose to one library call for each stage.
#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <random>
#include <thread>

#include "measure.hpp"
#include "suites.hpp"
#include "workloads.hpp"

namespace {

using wavefuse::DType;

constexpr double allowed_loss = 1.05;

struct Case {
  std::string stages;
  wavefuse::ArrayType type;
  std::vector<int> lone_axes;  // if it is one transform that cuFFT could take as it is
};

// A power of two, a product of small primes, or any number.
std::int64_t random_length(std::mt19937& engine, double bits) {
  const auto limit = static_cast<std::int64_t>(std::exp2(bits));
  const unsigned kind = engine() % 4;
  if (kind == 3) return std::uniform_int_distribution<std::int64_t>(limit / 2 + 1, limit)(engine);
  std::int64_t length = 1;
  while (2 * length <= limit) {
    const std::int64_t factor = kind == 2 ? std::array{2, 2, 3, 3, 5, 7}[engine() % 6] : 2;
    length *= length * factor <= limit ? factor : 2;
  }
  return length;
}

Case random_case(std::mt19937& engine) {
  std::uniform_real_distribution<double> uniform;
  std::vector<double> shares(1 + engine() % 4);
  double total = 0;
  for (double& share : shares) total += share = 0.2 + uniform(engine);
  const double bits = 15 + 9.5 * uniform(engine);
  Case result{"", {std::array{DType::float32, DType::complex64, DType::float64, DType::complex128}[engine() % 6 % 4]}};
  std::vector<int> axes;
  for (const double share : shares) {
    if (engine() % 2 == 0) axes.push_back(static_cast<int>(result.type.shape.size()));
    result.type.shape.push_back(random_length(engine, bits * share / total));
  }
  if (axes.empty()) axes.push_back(static_cast<int>(shares.size()) - 1);
  const bool real = (result.type.dtype == DType::float32 || result.type.dtype == DType::float64) && engine() % 3 != 0;
  const std::array<std::string, 4> endings{
      "", ", power", real ? ", normalize, irfft" : ", normalize, ifft",
      std::string(", {expr: '_ / (1 + coord(-1)**2)'}, ") + (real ? "irfft" : "ifft")};
  const std::string& ending = endings.at(engine() % endings.size());
  result.stages = fmt::format("{{{}: [{}]}}{}", real ? "rfft" : "fft", fmt::join(axes, ", "), ending);
  if (ending.empty() && (real || result.type.dtype >= DType::complex64)) result.lone_axes = axes;
  return result;
}

wavefuse::Plan plan_of(const Case& each, bool no_fuse, bool wide, bool tune = false) {
  wavefuse::ArrayType type = each.type;
  if (wide)
    type.dtype = type.dtype == DType::float32 || type.dtype == DType::float64 ? DType::float64 : DType::complex128;
  const std::string yaml = "inputs: {x: {values: [0]}}\nstages: [" + each.stages + "]\noutputs: {y: {}}";
  return wavefuse::Pipeline::from_text(yaml, {.device = "cuda:0", .no_fuse = no_fuse, .tune = tune})
      .plan({{"x", type}});
}

struct Plans {
  wavefuse::Plan ours;
  wavefuse::Plan unfused;
  wavefuse::Plan reference;
};

nlohmann::json run_case(const Case& each, const Plans& plans) {
  const Array input(plans.ours.inputs().front());
  const Array output(plans.ours.outputs().front());
  const Array expected(plans.reference.outputs().front());
  const Array wide = (input.randomize(1), input.widened());
  bind(plans.reference, {wide}, expected)();
  const Work bare = each.lone_axes.empty() ? Work() : bare_transform(each.type.shape, each.lone_axes, input, output);
  if (bare) bare();
  const bool same_work = !bare || output.error_from(expected) <= 10 * error_bound(output.is_double());

  // Short runs vary by a tenth from one moment to the next, so they take turns and each keeps its best median.
  double unfused_ms = HUGE_VAL;
  double bare_ms = NAN;
  double ms = HUGE_VAL;
  for (int turn = 0; turn < 7; turn++) {
    unfused_ms = std::min(unfused_ms, device_ms(bind(plans.unfused, {input}, output)));
    if (bare) bare_ms = std::fmin(bare_ms, device_ms(bare));
    output.poison();
    ms = std::min(ms, device_ms(bind(plans.ours, {input}, output)));
  }
  const double error = output.error_from(expected);

  const bool correct = same_work && error <= error_bound(output.is_double());
  const bool loses = input.bytes >= 1 << 20 && ms > allowed_loss * std::fmin(unfused_ms, bare_ms);
  const std::string name =
      fmt::format("{}[{}] {}", name_of(each.type.dtype), fmt::join(each.type.shape, ", "), each.stages);
  fmt::print("{:>9}{:>9.4f}{:>9.4f}{:>7.2f}{:>4}{:>4}{:>9.1e}  {}{}\n", bare ? fmt::format("{:.4f}", bare_ms) : "",
             unfused_ms, ms, unfused_ms / ms, plans.unfused.kernel_count(), plans.ours.kernel_count(), error, name,
             !correct ? "  WRONG"
             : loses  ? "  SLOWER"
                      : "");
  return {{"name", name},   {"unfused_ms", unfused_ms}, {"cufft_ms", bare_ms}, {"ms", ms},
          {"error", error}, {"correct", correct},       {"slower", loses}};
}

}  // namespace

nlohmann::json run_sweep(const Settings& settings) {
  std::mt19937 engine(settings.seed);
  fmt::print("{:>9}{:>9}{:>9}{:>7}{:>8}{:>9}  case\n", "cuFFT", "unfused", "our ms", "ratio", "kernels", "error");
  nlohmann::json rows;
  const int batch = static_cast<int>(std::clamp(std::thread::hardware_concurrency() * 2, 1U, 32U));
  for (int first = 0; first < settings.sweep; first += batch) {
    std::vector<std::pair<Case, std::future<Plans>>> cases;
    for (int i = first; i < std::min(first + batch, settings.sweep); i++) {
      const Case each = random_case(engine);
      cases.emplace_back(each, std::async(settings.tune ? std::launch::deferred : std::launch::async, [=] {
                           return Plans{plan_of(each, false, false, settings.tune), plan_of(each, true, false),
                                        plan_of(each, true, true)};
                         }));
    }
    for (const auto& each : cases) each.second.wait();
    for (auto& each : cases) rows.push_back(run_case(each.first, each.second.get()));
  }
  return rows;
}
