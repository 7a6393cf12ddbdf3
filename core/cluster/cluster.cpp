#include "cluster/cluster.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <thread>

#include "plan/host_memory.hpp"

namespace wavefuse::core {

int count_sharers(const ProcessTeam& team, const std::vector<DeviceInfo>& own, const DeviceInfo& device) {
  if (device.uuid.empty()) return team.local_size();
  const std::vector<std::string> all = team.gather(device.uuid);
  return static_cast<int>(std::ranges::count(all, device.uuid) *
                          std::ranges::count(own, device.uuid, &DeviceInfo::uuid));
}

Cluster::Cluster(const ProcessTeam& team, const DeviceChoice& choice, int threads, Warn warn)
    : ProcessTeam(team), warn_(std::move(warn)) {
  together([&] { open_devices(choice, threads); });
  agree_on_capacity();
}

void Cluster::open_devices(const DeviceChoice& choice, int threads) {
  const DeviceChoice open = resolve(choice, warn_);
  gpus_ = open.indices;
  if (gpus_.empty()) {
    if (threads == 0 && !is_alone()) {
      const int share = static_cast<int>(std::thread::hardware_concurrency()) / local_size();
      threads = std::clamp(share, 1, backend("cpu").devices().front().target.processors);
    }
    devices_.push_back(open_device(open, threads));
    return;
  }
  if (!is_alone() || choice.indices.empty()) {
    const int own = gpus_[local_rank() % gpus_.size()];
    gpus_.assign(1, own);
  }
  for (const int gpu : gpus_) devices_.push_back(open_device({open.kind, {gpu}}));
}

void Cluster::agree_on_capacity() {
  Target target = devices_.front()->info().target;
  if (least(target.arch) != -least(-target.arch)) {
    together([] { reject("the processes have different kinds of device", "name one kind with --device"); });
  }
  target.processors = static_cast<int>(least(target.processors));
  target.cache_bytes = least(target.cache_bytes);

  std::vector<DeviceInfo> own(devices_.size());
  std::ranges::transform(devices_, own.begin(), [](const auto& device) { return device->info(); });
  std::int64_t device_bytes = std::numeric_limits<std::int64_t>::max();
  for (const auto& device : devices_) {
    const int sharers = count_sharers(*this, own, device->info());
    together([&] { device_bytes = std::min(device_bytes, device->free_bytes() / sharers); });
  }
  capacity_ = {target, least(device_bytes), least(host_memory().total() / local_size()),
               size() * static_cast<int>(devices_.size()), size()};
}

DeviceInfo Cluster::info() const {
  DeviceInfo all = devices_.front()->info();
  for (std::size_t i = 1; i < gpus_.size(); ++i) all.id += fmt::format(",{}", gpus_[i]);
  return all;
}

std::unique_ptr<SpreadTransform> Cluster::spread(const SpreadShape& shape) const {
  auto* spreader = dynamic_cast<Spreader*>(&backend("cuda"));
  if (spreader == nullptr) return nullptr;
  try {
    return spreader->spread(gpus_, shape);
  } catch (const Error& error) {
    warn_(fmt::format("the transform of {} goes in slabs through host memory, which is slower: {}",
                      to_string(shape_of(shape.sizes)), error.what()),
          {});
    return nullptr;
  }
}

bool Cluster::share(OutputSink& sink) const {
  if (is_alone()) return false;
  std::vector<std::string> paths = is_first() ? sink.shareable_paths() : std::vector<std::string>();
  paths.resize(-least(-std::ssize(paths)));
  for (std::string& path : paths) path = gather(path).front();
  const auto can_reach = [](const std::string& path) { return access(path.c_str(), W_OK) == 0; };
  if (least(!paths.empty() && std::ranges::all_of(paths, can_reach) ? 1 : 0) == 0) return false;
  together([&] { sink.share(paths, is_first()); });
  return true;
}

void Cluster::finish_shared(OutputSink& sink) const {
  OutputSink::Tally tally;
  together([&] {
    if (!is_first()) tally = sink.finish_part();
  });
  const std::vector<std::string> parts = gather({reinterpret_cast<const char*>(&tally), sizeof tally});
  for (std::size_t other = 1; other < parts.size() && is_first(); ++other) {
    std::memcpy(&tally, parts[other].data(), sizeof tally);
    sink.add_part(tally);
  }
}

}  // namespace wavefuse::core
