// The latest samples of an input that a program pushes in a device's memory.
#pragma once

#include "plan/backend.hpp"

namespace wavefuse::core {

// Positions are indices along the axis that grows, which is stored first. All work is queued on the stream.
class DeviceWindow {
 public:
  DeviceWindow(Device& device, std::int64_t value_bytes, std::int64_t index_bytes)
      : device_(device), value_bytes_(value_bytes), index_bytes_(index_bytes) {}

  // The block is in C order, and grows along its last axis. Nothing before `wanted_from` will be asked for again.
  void push(DeviceSpan block, std::int64_t wanted_from, Stream stream);
  DeviceSpan span(std::int64_t start, std::int64_t count) const;

 private:
  void make_room(std::int64_t count, std::int64_t wanted_from, Stream stream);

  Device& device_;
  std::int64_t value_bytes_;
  std::int64_t index_bytes_;
  std::int64_t begin_ = 0;  // of what `memory_` holds
  std::int64_t end_ = 0;
  std::unique_ptr<Allocation> memory_;
  std::unique_ptr<Allocation> spare_;  // a device cannot move samples within one buffer
};

}  // namespace wavefuse::core
