// Where a sweep's inputs come from: files, pipes, pushed blocks, and arrays in memory.
#pragma once

#include <map>

#include "cluster/held_array.hpp"
#include "exec/load_source.hpp"
#include "io/read_window.hpp"

namespace wavefuse::core {

class Feeds {
 public:
  Feeds(std::vector<InputSource>& sources, Progress progress);

  std::map<int, HeldArray> held;      // values from earlier sweeps, by slot
  std::map<int, ReadWindow> windows;  // of the sources that come in order

  // Makes all of it the residency's next input.
  void add_whole(int slot, Residency& residency);
  // Whether `read` may be called for the slot on any thread, while other reads are under way.
  bool reads_concurrently(int slot) const;
  // Where a piece already lies, if a program pushed it in the device's memory.
  std::optional<DeviceSpan> on_device(int slot, Range range) const;
  // `node` is the whole input's.
  void read(int slot, const Node& node, int axis, Range range, HostSpan data);

 private:
  std::vector<InputSource>& sources_;
  Progress progress_;
};

}  // namespace wavefuse::core
