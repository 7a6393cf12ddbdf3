// Views of memory. The host's and a device's are different types, so mixing them up does not compile.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define WAVEFUSE_HOST_DEVICE __host__ __device__
#else
#define WAVEFUSE_HOST_DEVICE
#endif

namespace wavefuse::sdk {

template <class T>
class HostSpan {
 public:
  HostSpan(T* data, std::int64_t size) : data_(data), size_(size) {}

  std::int64_t size() const { return size_; }
  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::int64_t i) const { return data_[i]; }

 private:
  T* data_;
  std::int64_t size_;
};

// Pass it to a kernel by value. Only device code can index it.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan(T* device_pointer, std::int64_t size) : data_(device_pointer), size_(size) {}

  WAVEFUSE_HOST_DEVICE std::int64_t size() const { return size_; }
  // For CUDA libraries. Reading through it on the host crashes.
  WAVEFUSE_HOST_DEVICE T* device_pointer() const { return data_; }
#ifdef __CUDACC__
  __device__ T& operator[](std::int64_t i) const { return data_[i]; }
#endif

 private:
  T* data_;
  std::int64_t size_;
};

}  // namespace wavefuse::sdk
