// The pieces of outputs that stay on the device, for a program that pushes blocks there.
#pragma once

#include "io/sink.hpp"
#include "passes/split/chunk.hpp"
#include "plan/backend.hpp"

namespace wavefuse::core {

// In place of a Chunk::Output's product.
inline constexpr int to_caller = -3;

struct DeviceArray {
  Sizes sizes;
  Sizes strides;  // in elements
  // It is used again once its last holder has let go of it, which must be before the device is closed.
  std::shared_ptr<Allocation> memory;
};

class DeviceResults {
 public:
  explicit DeviceResults(Device& device) : device_(device) {}

  Stream stream;         // the program's, on which all the work is queued
  bool awaited = false;  // by a chunk, since the last block's copy was queued

  // For each of the chunk's outputs, where it is to be written if it stays. The chunk then marks it as staying.
  std::vector<DeviceSpan> place(Chunk& chunk, const Sweep& sweep);
  // All that an output has gained, given what reached its sink on the host.
  DeviceArray take(int slot, const OutputSink& sink, const HostArray& from_host);

 private:
  struct Piece {
    std::shared_ptr<Allocation> memory;
    std::size_t bytes = 0;
    std::int64_t length = 0;
  };

  std::shared_ptr<Allocation> reserve(std::size_t bytes);

  Device& device_;
  std::map<int, Piece> pieces_;  // by slot
  std::vector<std::shared_ptr<Allocation>> pool_;
};

}  // namespace wavefuse::core
