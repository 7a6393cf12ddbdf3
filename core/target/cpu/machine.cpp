#include "target/cpu/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "ir/extent.hpp"

namespace wavefuse::core::cpu {
namespace {

// What follows the name on the first line of the file that starts with it.
std::string field(const char* path, const std::string& name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name)) return line.substr(std::min(line.find_first_not_of(" \t:", name.size()), line.size()));
  }
  return "";
}

}  // namespace

std::string processor_name() {
  static const std::string name = field("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

int usable_processors() {
  cpu_set_t set;
  std::int64_t count = std::thread::hardware_concurrency();
  if (sched_getaffinity(0, sizeof set, &set) == 0) count = CPU_COUNT(&set);
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    count = std::min(count, ceil_div(quota, period));
  }
  return static_cast<int>(std::max<std::int64_t>(count, 1));
}

std::int64_t last_level_cache_bytes() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 20});
}

}  // namespace wavefuse::core::cpu
