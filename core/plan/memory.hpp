// Host and device memory are different types, so that mixing them up does not compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace wavefuse::core {

using HostSpan = std::span<std::byte>;
using ConstHostSpan = std::span<const std::byte>;

// Memory that only a device may touch. It has no element access and converts to no pointer.
class DeviceSpan {
 public:
  DeviceSpan() = default;
  explicit DeviceSpan(std::uintptr_t address, std::size_t bytes) : address_(address), bytes_(bytes) {}

  std::uintptr_t address() const { return address_; }
  std::size_t bytes() const { return bytes_; }
  DeviceSpan subspan(std::size_t offset, std::size_t bytes) const { return DeviceSpan(address_ + offset, bytes); }
  friend bool operator==(const DeviceSpan&, const DeviceSpan&) = default;

 private:
  std::uintptr_t address_ = 0;
  std::size_t bytes_ = 0;
};

// A cudaStream_t, where null is the default stream. The CPU ignores it, and finishes all work before returning.
struct Stream {
  void* handle = nullptr;
};

}  // namespace wavefuse::core
