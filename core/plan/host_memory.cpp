#include "plan/host_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string_view>

namespace wavefuse::core {
namespace {

// The number after the name, on the first line that starts with it.
std::optional<std::int64_t> number_in(const std::string& path, const std::string& name = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name)) continue;
    const std::int64_t value = std::strtoll(line.c_str() + name.size(), nullptr, 10);
    return value > 0 ? std::optional(value) : std::nullopt;
  }
  return std::nullopt;
}

// One version of cgroups.
struct Hierarchy {
  std::string_view controller;  // as /proc/self/cgroup names it
  const char* mount;
  const char* limit;
  const char* used;
};
constexpr Hierarchy unified{"::", "/sys/fs/cgroup", "/memory.max", "anon "};
constexpr Hierarchy legacy{":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "total_rss "};
constexpr std::int64_t no_limit = std::int64_t{1} << 62;  // how the legacy one says so

}  // namespace

// A scheduler or systemd sets its limit on some group above the process's own.
HostMemory::HostMemory(std::string root)
    : root_(std::move(root)), total_(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) {
  std::ifstream groups(root_ + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const Hierarchy& hierarchy = line.starts_with("0::") ? unified : legacy;
    const std::size_t at = line.find(hierarchy.controller);
    if (at == std::string::npos) continue;
    const std::string group = line.substr(at + hierarchy.controller.size()) + (line.ends_with('/') ? "" : "/");
    for (std::size_t end = group.find('/'); end != std::string::npos; end = group.find('/', end + 1)) {
      const std::string folder = root_ + hierarchy.mount + group.substr(0, end);
      const std::int64_t limit = number_in(folder + hierarchy.limit).value_or(no_limit);
      if (limit < no_limit) limits_.push_back({limit, folder + "/memory.stat", hierarchy.used});
      total_ = std::min(total_, limit);
    }
  }
}

std::int64_t HostMemory::available() const {
  const std::optional<std::int64_t> kibibytes = number_in(root_ + "/proc/meminfo", "MemAvailable:");
  std::int64_t bytes = kibibytes ? *kibibytes * 1024 : total_;
  for (const Limit& limit : limits_) {
    bytes = std::clamp<std::int64_t>(limit.bytes - number_in(limit.statistics, limit.used).value_or(0), 0, bytes);
  }
  return bytes;
}

const HostMemory& host_memory() {
  static const HostMemory memory("");
  return memory;
}

}  // namespace wavefuse::core
