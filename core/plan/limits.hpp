#pragma once

#include <cstdint>
#include <string_view>

namespace wavefuse::core {

// All that the passes know about a device.
struct DeviceLimits {
  bool gpu = false;
  int arch = 0;                  // 90 for sm_90
  int processors = 1;            // multiprocessors, or CPU threads
  std::int64_t tile_bytes = 0;   // what one batch row of a kernel may hold on chip: shared memory, or a CPU cache
  std::int64_t cache_bytes = 0;  // the last-level cache
  bool real_transforms = false;  // a kernel's phases may be real transforms, and of any length
};

// A typical card of an architecture such as "sm_90", for planning without one. Rejects other names.
DeviceLimits typical_gpu(std::string_view arch);

}  // namespace wavefuse::core
