// Which GPU a run takes, and how much memory it counts on.
#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "cluster/cluster.hpp"
#include "plan/host_memory.hpp"
#include "target/cache/recently_used.hpp"

using namespace wavefuse::core;

namespace {

DeviceInfo card(const std::string& uuid, int arch = 90, int processors = 1) {
  DeviceInfo info{.id = "cuda", .name = "card " + uuid, .uuid = uuid};
  info.target.arch = arch;
  info.target.processors = processors;
  return info;
}

// Its compiler knows nothing older than sm_75.
struct Cards final : Backend {
  explicit Cards(std::vector<DeviceInfo> all) : all(std::move(all)) {}
  std::string versions() override { return {}; }
  std::vector<DeviceInfo> devices() override { return all; }
  std::string obstacle(const DeviceInfo& device) override { return device.target.arch < 75 ? "too old" : ""; }
  std::unique_ptr<Device> open(int /*index*/, int /*threads*/) override { return nullptr; }
  std::vector<DeviceInfo> all;
};

// Four processes on one computer, of which two share a GPU.
struct FourProcesses final : Network {
  FourProcesses() { size = local_size = 4; }
  void exchange(const std::vector<ConstHostSpan>& /*to*/, const std::vector<HostSpan>& /*from*/) override {}
  std::vector<std::string> gather(const std::string& /*own*/) override { return {"a", "b", "c", "a"}; }
  std::int64_t least(std::int64_t value) override { return value; }
  void leave() override {}
};

struct Figures {
  std::int64_t total;
  std::int64_t available;
};

Figures memory_with(const std::map<std::string, std::string>& files) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / ("wavefuse-cgroups-" + std::to_string(getpid()));
  for (const auto& [path, text] : files) {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }
  const HostMemory memory(root);
  const Figures figures{memory.total(), memory.available()};
  fs::remove_all(root);
  return figures;
}

}  // namespace

TEST_CASE("a GPU that the compiler does not know is passed over, with a warning if no other is left") {
  std::string said;
  const Warn warn = [&](const std::string& message, const Location&) { said += message; };
  Cards mixed({card("a", 70, 80), card("b", 86, 28), card("c", 89, 58)});
  CHECK(usable_gpus(mixed, warn) == std::vector{2, 1});
  CHECK(said.empty());
  Cards old({card("a", 70, 80)});
  CHECK(usable_gpus(old, warn).empty());
  CHECK(said.starts_with("using the CPU"));
  CHECK(said.find("(card a): too old") != std::string::npos);
}

TEST_CASE("a GPU's memory is divided only among the workers that are on it") {
  FourProcesses network;
  const ProcessTeam team(network);
  CHECK(count_sharers(team, {card("a")}, card("a")) == 2);
  CHECK(count_sharers(team, {card("b")}, card("b")) == 1);
  CHECK(count_sharers(team, {card("")}, card("")) == 4);
  CHECK(count_sharers(ProcessTeam(), {card("a"), card("b"), card("a")}, card("a")) == 2);
  CHECK(count_sharers(ProcessTeam(), {card("a"), card("b"), card("a")}, card("b")) == 1);
}

TEST_CASE("host memory is within the limit of every cgroup around the process") {
  const Figures nested = memory_with({{"proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   8000 kB\n"},
                                      {"proc/self/cgroup", "0::/jobs/one/task\n"},
                                      {"sys/fs/cgroup/jobs/memory.max", "5000000\n"},
                                      {"sys/fs/cgroup/jobs/memory.stat", "anon 4500000\nfile 300000\n"},
                                      {"sys/fs/cgroup/jobs/one/memory.max", "3000000\n"},
                                      {"sys/fs/cgroup/jobs/one/task/memory.max", "max\n"}});
  CHECK(nested.total == 3000000);
  CHECK(nested.available == 500000);

  const Figures legacy = memory_with({{"proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n"},
                                      {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n"},
                                      {"sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss 700000\n"}});
  CHECK(legacy.total == 2000000);
  CHECK(legacy.available == 1300000);

  const Figures free = memory_with({{"proc/meminfo", "MemAvailable: 8000 kB\n"}, {"proc/self/cgroup", "0::/\n"}});
  CHECK(free.total == sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  CHECK(free.available == 8000 * 1024);
}

TEST_CASE("the value that was used longest ago makes room") {
  RecentlyUsed<int, int> squares(2);
  for (const int n : {2, 3}) squares.add(n, [&] { return n * n; });
  CHECK(*squares.find(2) == 4);
  squares.add(4, [] { return 16; });
  CHECK(squares.find(3) == nullptr);
  CHECK(*squares.find(2) == 4);
  squares.drop_older_if([](int) { return true; });
  CHECK(squares.find(4) == nullptr);
  CHECK(*squares.find(2) == 4);
}
