#include "wavefuse/pipeline.hpp"
#include "main/gpu_cases.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "usage.hpp"
#include "wavefuse/testing.hpp"

using doctest::Contains;
using wavefuse::DType;
using wavefuse::Pipeline;
using wavefuse::Plan;
using Floats = std::vector<float>;
using Spectrum = std::vector<std::complex<float>>;

namespace {

constexpr auto scaled_sum = R"(
params: {gain: 1}
inputs: {a: {values: [1, 2, 3]}, b: {generate: 10 * index(-1), shape: [3]}}
stages: [expr: $gain * a + b]
outputs: {sum: {file: never_written.npy}})";

Pipeline transform_of_ones(const std::string& device) {
  return Pipeline::from_text("{inputs: {x: {generate: 1, shape: [8], rate: 80}}, stages: [fft], outputs: {y: }}",
                             {.device = device, .threads = 2});
}

bool gives_eight_then_zeros(const Plan& plan) {
  Spectrum result(8, 1);
  plan.run_on_host({nullptr}, {result.data()});
  return result == Spectrum{8, 0, 0, 0, 0, 0, 0, 0};
}

// What `work` returns in a forked child.
int in_child(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work());
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace

TEST_CASE("a plan runs on the caller's arrays and on the config's own sources") {
  for (const std::string& device : test_devices()) {
    const Pipeline pipeline = Pipeline::from_text(scaled_sum, {.params = {{"gain", "2"}}, .device = device});
    Floats sum(6);
    pipeline.plan().run_on_host({nullptr, nullptr}, {sum.data()});
    CHECK(sum == Floats{2, 14, 26, 0, 0, 0});

    const Floats a{1, 2, 3, 4, 5, 6};
    const Plan plan = pipeline.plan({{"a", {DType::float32, {2, 3}, {1, -2}}}});
    CHECK(plan.device() == device);
    CHECK(plan.kernel_count() == 1);
    CHECK(plan.outputs().at(0).type.shape == std::vector<std::int64_t>{2, 3});
    plan.run_on_host({&a[4], nullptr}, {sum.data()});
    CHECK(sum == Floats{10, 16, 22, 12, 18, 24});
  }
  CHECK(access("never_written.npy", F_OK) != 0);
}

TEST_CASE("an output's axes are described") {
  const wavefuse::AxisInfo axis = transform_of_ones("cpu").plan().outputs().at(0).axes.at(0);
  CHECK(axis.frequency);
  CHECK(axis.step == doctest::Approx(10));
  CHECK(axis.unit == "Hz");
  CHECK(axis.wrap == 4);
}

TEST_CASE("faults arrive as wavefuse::Error") {
  using wavefuse::Error;
  CHECK_THROWS_WITH_AS(Pipeline("missing.yaml"), Contains("missing.yaml"), Error);
  CHECK_THROWS_WITH_AS(Pipeline::from_text("{inputs: {x}, stages: [ftt], outputs: {y}}"), Contains("'fft'"), Error);
  const Pipeline pipeline = Pipeline::from_text(scaled_sum, {.device = "cpu"});
  CHECK_THROWS_WITH_AS(pipeline.plan({{"c", {}}}), Contains("no input named 'c'"), Error);
  CHECK_THROWS_WITH_AS(pipeline.plan({{"a", {DType::float32, {4}}}}), Contains("broadcast"), Error);
  CHECK_THROWS_AS(pipeline.on("cuda:99").plan(), Error);

  const Plan plan = pipeline.plan({{"a", {DType::float32, {3}}}});
  Floats data(4);
  CHECK_THROWS_WITH_AS(plan.run_on_host({data.data()}, {data.data()}), Contains("has 2 inputs"), Error);
  CHECK_THROWS_WITH_AS(plan.run_on_host({nullptr, nullptr}, {data.data()}), Contains("'a' is null"), Error);
  const void* odd = reinterpret_cast<const char*>(data.data()) + 1;
  CHECK_THROWS_WITH_AS(plan.run_on_host({odd, nullptr}, {data.data()}), Contains("not aligned"), Error);
}

TEST_CASE("the test helper runs a stage on several arrays") {
  using namespace wavefuse::testing;
  const Array<float> a{{1, 2, 3, 4}, {2, 2}};
  const Array<double> b{{10, 100}};
  CHECK(run_stage<double>("multiply", {.device = "cpu"}, a, b).values == std::vector<double>{10, 200, 30, 400});
  CHECK(run_stage<float>("reshape: [4]", {.device = "cpu"}, a).shape == std::vector<std::int64_t>{4});
  CHECK_THROWS_WITH(run_stage<float>("fft", {.device = "cpu"}, a), Contains("complex64"));
}

TEST_CASE("100,000 runs leave memory flat") {
  for (const std::string& device : test_devices()) {
    const Pipeline pipeline = transform_of_ones(device);
    int right = 0;
    for (int i = 0; i < 100; ++i) gives_eight_then_zeros(pipeline.plan());
    const FlatMemory flat(device);
    for (int i = 0; i < 100'000; ++i) right += gives_eight_then_zeros(pipeline.plan()) ? 1 : 0;
    CHECK(right == 100'000);
  }
}

TEST_CASE("1,000 cycles of load, run and destroy on each of 4 threads leave memory flat") {
  for (const std::string& device : test_devices()) {
    const Plan shared = transform_of_ones(device).plan();
    const auto cycles = [&](int count) {
      std::atomic<int> right = 0;
      std::vector<std::thread> threads(4);
      for (std::thread& thread : threads) {
        thread = std::thread([&] {
          for (int i = 0; i < count; ++i) {
            right += gives_eight_then_zeros(transform_of_ones(device).plan()) && gives_eight_then_zeros(shared) ? 1 : 0;
          }
        });
      }
      for (std::thread& thread : threads) thread.join();
      CHECK(right == 4 * count);
    };
    cycles(20);
    const FlatMemory flat(device);
    cycles(1000);
  }
}

TEST_CASE("new shapes replan within a bounded cache") {
  const Pipeline pipeline =
      Pipeline::from_text("{inputs: {x}, stages: [reduce: sum], outputs: {y}}", {.device = "cpu"});
  const Floats ones(1000, 1);
  const auto sweep = [&](int first, int last) {
    for (int length = first; length < last; ++length) {
      float sum = 0;
      pipeline.plan({{"x", {DType::float32, {length}}}}).run_on_host({ones.data()}, {&sum});
      CHECK(sum == length);
    }
  };
  sweep(900, 1000);
  const FlatMemory flat("cpu");
  sweep(1, 1000);
}

TEST_CASE("after a fork the CPU still runs, and a GPU says why it cannot") {
  for (const std::string& device : test_devices()) {
    const Plan plan = transform_of_ones(device).plan();
    REQUIRE(gives_eight_then_zeros(plan));
    const int outcome = in_child([&] {
      try {
        return gives_eight_then_zeros(plan) ? 0 : 1;
      } catch (const wavefuse::Error& error) {
        return Contains("forked").checkWith(error.what()) ? 2 : 3;
      }
    });
    CHECK(outcome == (device == "cpu" ? 0 : 2));
  }
}

#ifdef WAVEFUSE_WITH_CUDA
GPU_TEST_CASE("a plan runs on the caller's device buffers and stream") {
  constexpr int count = 1 << 16;
  constexpr std::size_t bytes = count * sizeof(float);
  const Plan plan = Pipeline::from_text("{inputs: {x}, stages: [expr: _ + 1], outputs: {y}}", {.device = "cuda:0"})
                        .plan({{"x", {DType::float32, {count}}}});
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  auto from = plan.allocate(bytes);
  auto to = plan.allocate(bytes);
  cudaMemsetAsync(const_cast<void*>(from->address), 0, bytes, stream);
  for (int i = 0; i < 101; ++i, std::swap(from, to)) plan.run_on_device({*from}, {*to}, stream);
  Floats result(count);
  cudaMemcpyAsync(result.data(), from->address, bytes, cudaMemcpyDeviceToHost, stream);
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);
  CHECK(result == Floats(count, 101));
  cudaStreamDestroy(stream);
}

GPU_TEST_CASE("an allocation that fails gives CUDA's error and the size, and the plan still runs") {
  const Plan plan = Pipeline::from_text("{inputs: {x: {values: [3]}}, outputs: {x}}", {.device = "cuda:0"}).plan();
  CHECK_THROWS_WITH_AS(plan.allocate(std::size_t{1} << 42),
                       doctest::Contains("cudaErrorMemoryAllocation: the GPU is out of memory: 4194304 MiB"),
                       wavefuse::Error);
  float result = 0;
  plan.run_on_host({nullptr}, {&result});
  CHECK(result == 3);
}

GPU_TEST_CASE("after the host resets the device, an old plan fails clearly and a new pipeline runs") {
  {
    const Plan plan = transform_of_ones("cuda:0").plan();
    REQUIRE(gives_eight_then_zeros(plan));
    REQUIRE(cudaSetDevice(0) == cudaSuccess);  // the runtime resets only a device that it has used
    REQUIRE(cudaDeviceReset() == cudaSuccess);
    CHECK_THROWS_WITH_AS(gives_eight_then_zeros(plan), Contains("reset"), wavefuse::Error);
  }
  CHECK(gives_eight_then_zeros(transform_of_ones("cuda:0").plan()));
}
#endif
