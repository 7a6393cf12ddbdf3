// The devices to test on, and the memory that is in use.
#pragma once

#include <doctest/doctest.h>
#include <malloc.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#ifdef WAVEFUSE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

inline bool has_gpu() {
#ifdef WAVEFUSE_WITH_CUDA
  if (int count = 0; cudaGetDeviceCount(&count) == cudaSuccess && count > 0) return true;
#endif
  REQUIRE_MESSAGE(std::getenv("WAVEFUSE_REQUIRE_GPU") == nullptr, "there is no GPU");
  MESSAGE("the GPU part is skipped: there is no GPU");
  return false;
}

inline std::vector<std::string> test_devices() {
  return has_gpu() ? std::vector<std::string>{"cpu", "cuda:0"} : std::vector<std::string>{"cpu"};
}

// Checks that no more memory is in use at the end of its life than at the start, but for caches that level off.
// Other processes on the same GPU disturb it.
class FlatMemory {
 public:
  explicit FlatMemory(const std::string& device)
      : gpu_(device != "cpu"), device_(device_bytes()), host_(host_bytes()) {}
  FlatMemory(const FlatMemory&) = delete;
  FlatMemory& operator=(const FlatMemory&) = delete;
  ~FlatMemory() {
    CHECK(host_bytes() - host_ < (gpu_ ? 1024 : 64) << 10);
    CHECK(device_bytes() - device_ <= 2 << 20);
  }

 private:
  static std::int64_t host_bytes() { return static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); }
  std::int64_t device_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
#ifdef WAVEFUSE_WITH_CUDA
    if (gpu_) cudaMemGetInfo(&free, &total);
#endif
    return static_cast<std::int64_t>(total - free);
  }

  bool gpu_;
  std::int64_t device_;
  std::int64_t host_;
};
