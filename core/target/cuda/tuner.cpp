#include "target/cuda/tuner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "target/cache/disk_cache.hpp"

namespace wavefuse::core::cuda {
namespace {

constexpr double noise = 0.01;  // a variant must win by more than this

std::string key_of(const DeviceInfo& device, const GeneratedStep& usual) {
  return fmt::format("{}\n{} blocks\n{}", device.name, usual.launches.front().blocks,
                     with_headers(usual.launches.front().source));
}

}  // namespace

Tuning remembered_tuning(const DeviceInfo& device, const GeneratedStep& usual) {
  Tuning tuning;
  const std::optional<std::string> bytes = DiskCache("variants").find(key_of(device, usual));
  if (bytes && bytes->size() == sizeof tuning) std::memcpy(&tuning, bytes->data(), sizeof tuning);
  return tuning;
}

void tune(const Context& context, const DeviceInfo& device, const Plan& plan, const Step& step, const Frame& frame) {
  const std::vector<Tuning> candidates = tuning_candidates(plan, step);
  if (candidates.size() < 2) return;
  std::vector<GeneratedStep> variants;
  std::vector<const GeneratedStep*> all;
  variants.reserve(candidates.size());
  all.reserve(candidates.size());
  for (const Tuning& tuning : candidates)
    all.push_back(&variants.emplace_back(generate(plan, step, {true, tuning}).value()));
  Resources resources(context, device.target.arch);
  resources.load(all);

  std::vector<double> medians;
  for (const GeneratedStep& variant : variants) {
    const std::unique_ptr<Runner> runner = kernel_runner(resources, variant);
    std::array<double, 7> times{};
    for (double& time : times)
      time = context.time(cudaStreamPerThread, [&] { runner->enqueue(frame, cudaStreamPerThread); });
    std::sort(times.begin(), times.end());
    medians.push_back(times[times.size() / 2] * (medians.empty() ? 1 - noise : 1));
  }
  const Tuning& best = candidates[std::min_element(medians.begin(), medians.end()) - medians.begin()];
  DiskCache("variants").store(key_of(device, variants.front()), {reinterpret_cast<const char*>(&best), sizeof best});
}

}  // namespace wavefuse::core::cuda
