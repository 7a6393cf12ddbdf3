#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wavefuse::core {

// In bytes, within the limits of this process's cgroup and of those around it.
class HostMemory {
 public:
  // Reads the limits. `root` holds proc and sys.
  explicit HostMemory(std::string root);

  std::int64_t total() const { return total_; }
  std::int64_t available() const;

 private:
  struct Limit {
    std::int64_t bytes;
    std::string statistics;  // the group's file
    std::string used;        // the name there of what cannot be reclaimed, as cached files can
  };

  std::string root_;
  std::int64_t total_;
  std::vector<Limit> limits_;
};

// With the limits as they were at the first call.
const HostMemory& host_memory();

}  // namespace wavefuse::core
