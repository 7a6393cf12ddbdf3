// Runs hand-written plans on the CPU module.
#pragma once

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <cstdlib>
#include <cstring>
#include <random>

#include "plan/backend.hpp"

namespace wavefuse::core::test {

inline std::unique_ptr<Device> open_cpu(int threads = 3) {
  const char* const other = std::getenv("WAVEFUSE_TEST_CPU_MODULE");
  static void* const module = dlopen(other != nullptr ? other : CPU_MODULE, RTLD_NOW);
  REQUIRE(module != nullptr);
  return reinterpret_cast<Backend* (*)()>(dlsym(module, "wavefuse_backend"))()->open(0, threads);
}

// A plan of one step, whose buffers are the caller's vectors.
class OneStep {
 public:
  template <class T>
  BufferId add(DType dtype, std::vector<T>& data) {
    const int slot = static_cast<int>(bindings.outputs.size());
    plan.buffers.push_back({Buffer::Place::output, dtype, std::ssize(data), slot});
    bindings.outputs.emplace_back(reinterpret_cast<std::uintptr_t>(data.data()), data.size() * sizeof(T));
    return slot;
  }

  void run(decltype(Step::work) work, int threads = 3, const CompileOptions& options = {}) {
    plan.steps = {{std::move(work)}};
    open_cpu(threads)->compile(plan, options)->run(bindings);
  }

  Plan plan;
  Bindings bindings;
};

template <class T>
std::vector<T> noise(std::int64_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(uniform(random));
    } else {
      value = T(std::complex<double>{uniform(random), uniform(random)});
    }
  }
  return values;
}

template <class T, class U>
double relative_error(const std::vector<T>& values, const std::vector<U>& expected) {
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::norm(U(values.at(i)) - expected[i]);
    size += std::norm(expected[i]);
  }
  return static_cast<double>(std::sqrt(error / size));
}

}  // namespace wavefuse::core::test
