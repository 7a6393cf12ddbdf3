// The time of one small push, from C++.
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "measure.hpp"
#include "suites.hpp"
#include "wavefuse/stream.hpp"

nlohmann::json run_push(const Settings& settings) {
  constexpr std::int64_t samples = 4096;
  constexpr std::size_t pushes = 2000;
  constexpr std::size_t bytes = samples * 8;
  constexpr auto dtype = wavefuse::DType::complex64;
  const wavefuse::Pipeline pipeline(settings.configs + "/push.yaml", {.device = "cuda"});
  const Array signal(dtype, pushes * bytes);
  const Array joined(dtype, signal.bytes);
  const Array whole(dtype, signal.bytes);
  signal.randomize(1);

  const wavefuse::Stream stream = pipeline.stream({{"x", {dtype, {samples}}}});
  std::vector<double> times;
  for (std::size_t at = 0; at < signal.bytes; at += bytes) {
    CHECK(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    const wavefuse::Pieces pieces =
        stream.push_on_device({{"x", {wavefuse::DevicePointer(signal.as<char>() + at), bytes}}});
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    CHECK(cudaMemcpy(joined.as<char>() + at, pieces.at("y").data.get(), bytes, cudaMemcpyDeviceToDevice));
  }
  const wavefuse::Plan plan = pipeline.plan({{"x", {dtype, {samples * std::int64_t{pushes}}}}});
  bind(plan, {signal}, whole)();
  const bool correct = joined.error_from(whole.widened()) <= error_bound(false);

  std::ranges::sort(times);
  fmt::print("a push of 4,096 samples from C++: {:.1f} us{}\n", times[pushes / 2], correct ? "" : "  WRONG RESULT");
  return nlohmann::json::array({{{"microseconds", times[pushes / 2]}, {"correct", correct}}});
}
