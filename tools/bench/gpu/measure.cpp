#include "measure.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "kernels.hpp"

using wavefuse::DType;

namespace {

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

void check(int status, const char* call) {
  if (status != 0) throw std::runtime_error(std::string(call) + " gave " + std::to_string(status));
}

Array::Array(DType dtype, std::size_t bytes) : dtype(dtype), bytes(bytes) {
  void* data = nullptr;
  CHECK(cudaMalloc(&data, bytes));
  memory = {data, cudaFree};
}

bool Array::is_double() const { return dtype == DType::float64 || dtype == DType::complex128; }

void Array::randomize(unsigned seed) const {
  if (is_integer()) return fill_random(as<std::int16_t>(), bytes / 2, seed);
  is_double() ? fill_random(as<double>(), bytes / 8, seed) : fill_random(as<float>(), bytes / 4, seed);
}

void Array::poison() const { CHECK(cudaMemset(memory.get(), 0xff, bytes)); }

Array Array::widened() const {
  if (is_integer() || is_double()) return *this;
  Array wide(dtype == DType::float32 ? DType::float64 : DType::complex128, 2 * bytes);
  widen(as<float>(), wide.as<double>(), bytes / 4);
  return wide;
}

double Array::error_from(const Array& expected) const {
  const std::size_t count = expected.bytes / 8;
  return is_double() ? relative_error(as<double>(), expected.as<double>(), count)
                     : relative_error(as<float>(), expected.as<double>(), count);
}

Work bind(const wavefuse::Plan& plan, const std::vector<Array>& inputs, const Array& output) {
  std::vector<wavefuse::DevicePointer> from;
  from.reserve(inputs.size());
  for (const Array& input : inputs) from.emplace_back(input.memory.get());
  const std::vector to{wavefuse::DevicePointer(output.memory.get())};
  return [=] { plan.run_on_device(from, to); };
}

double device_ms(const Work& work) {
  // Runs are queued back to back, so that only one of a few microseconds waits for its launch.
  constexpr int warm_up = 3;
  std::vector<cudaEvent_t> events(16);
  for (cudaEvent_t& event : events) CHECK(cudaEventCreate(&event));
  for (int run = 0; run < warm_up; run++) work();
  for (cudaEvent_t event : events) {
    work();
    CHECK(cudaEventRecord(event));
  }
  CHECK(cudaEventSynchronize(events.back()));
  CHECK(cudaGetLastError());
  std::vector<double> times;
  for (std::size_t i = 1; i < events.size(); i++) {
    float milliseconds = 0;
    CHECK(cudaEventElapsedTime(&milliseconds, events[i - 1], events[i]));
    times.push_back(milliseconds);
  }
  for (cudaEvent_t event : events) CHECK(cudaEventDestroy(event));
  return median(times);
}

double latency_ms(const Work& work) {
  std::vector<double> times(2000);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    CHECK(cudaStreamSynchronize(nullptr));
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  return median(times);
}
