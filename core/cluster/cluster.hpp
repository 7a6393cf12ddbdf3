// All that works on one run: one device, several GPUs, or a device in each of several processes. The driver sees only
// this, and does the same in every case.
#pragma once

#include "cluster/team.hpp"
#include "exec/devices.hpp"
#include "io/sink.hpp"
#include "plan/spread.hpp"

namespace wavefuse::core {

// What a run is planned for. Every process has the same figures, so that all plan alike.
struct Capacity {
  Target target;
  std::int64_t device_bytes = 0;  // that each worker can count on
  std::int64_t host_bytes = 0;    // that each process may use beside a GPU
  int workers = 1;                // devices, in all the processes
  int processes = 1;
};

// How many of all the workers, in this process and others, are on this one's GPU or computer.
int count_sharers(const ProcessTeam& team, const std::vector<DeviceInfo>& own, const DeviceInfo& device);

class Cluster : public ProcessTeam {
 public:
  // The processes on one computer share out its GPUs, or else its cores.
  Cluster(const ProcessTeam& team, const DeviceChoice& choice, int threads, Warn warn);

  // This process's.
  const std::vector<std::unique_ptr<Device>>& devices() const { return devices_; }
  // The first one's, with an id that lists them all.
  DeviceInfo info() const;
  const Capacity& capacity() const { return capacity_; }

  // Null, with a warning that gives the rule, if the GPUs' library cannot take the shape.
  std::unique_ptr<SpreadTransform> spread(const SpreadShape& shape) const;

  // The first process has opened the sink. The others open it too, to write their own parts, if its format allows
  // that and all of them can reach the file. Says whether they did.
  bool share(OutputSink& sink) const;
  // The others finish their parts, and the first learns what they wrote. It can then commit.
  void finish_shared(OutputSink& sink) const;

 private:
  void open_devices(const DeviceChoice& choice, int threads);
  void agree_on_capacity();

  Warn warn_;
  std::vector<int> gpus_;
  std::vector<std::unique_ptr<Device>> devices_;
  Capacity capacity_;
};

}  // namespace wavefuse::core
