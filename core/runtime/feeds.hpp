// Where a sweep's inputs come from: files, pipes, and arrays in memory.
#pragma once

#include <map>

#include "plan/backend.hpp"
#include "runtime/held_array.hpp"
#include "runtime/job.hpp"

namespace wavefuse::core {

// Reads a file that cannot seek, and keeps what chunks will read again.
class ReadWindow {
 public:
  explicit ReadWindow(const InputSource& source);
  ReadWindow(const ReadWindow&) = delete;
  ReadWindow& operator=(const ReadWindow&) = delete;
  ~ReadWindow();

  // Reads on to `position`, or to the end if that comes first, and returns how far it got.
  std::int64_t reach(std::int64_t position);
  void copy(Range range, HostSpan data) const;
  void forget_before(std::int64_t position);

 private:
  FileReader& file_;
  int axis_;
  std::int64_t index_bytes_;
  Range held_;
  std::int64_t wanted_from_ = 0;
  bool ended_ = false;
  std::vector<std::byte> bytes_;
};

// Makes the pipe that is being read seem to end, so that its run finishes in the usual way. Returns false if there is
// none, or if it was ended before. It is safe in a signal handler.
bool end_pipe();

class Feeds {
 public:
  explicit Feeds(std::vector<InputSource>& sources) : sources_(sources) {}

  // Null unless the slot is a value from an earlier sweep.
  HeldArray* held(int slot);
  void hold(int slot, HeldArray array) { held_.insert_or_assign(slot, std::move(array)); }
  void keep_only(const std::vector<bool>& used);

  // Null unless the slot is a file that cannot seek.
  ReadWindow* window(int slot);

  ConstHostSpan whole(int slot, Device& device);
  // Whether `read` may be called for the slot on any thread, while other reads are under way.
  bool reads_concurrently(int slot) const;
  // `node` is the whole input's.
  void read(int slot, const Node& node, int axis, Range range, HostSpan data);

 private:
  std::vector<InputSource>& sources_;
  std::map<int, HeldArray> held_;
  std::map<int, ReadWindow> windows_;
};

}  // namespace wavefuse::core
