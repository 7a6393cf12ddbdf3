#pragma once

#include "io/device_window.hpp"
#include "io/source.hpp"

namespace wavefuse::core {

// A source that comes only once, in order: a file that cannot seek, or blocks that a program pushes. It keeps what
// chunks will read again. Positions are indices of the slowest stored axis.
class ReadWindow {
 public:
  explicit ReadWindow(const InputSource& source);

  // How many indices a block holds. Rejects one that holds part of an index.
  std::int64_t length_of(std::size_t block_bytes) const;
  // The block is in C order, and grows along its last axis.
  void push(ConstHostSpan block);
  void push(DeviceSpan block, Device& device, Stream stream);
  // Null unless the blocks are in a device's memory.
  const DeviceWindow* on_device() const { return on_device_ ? &*on_device_ : nullptr; }
  // Whether the last two blocks were of one length.
  bool is_steady() const { return steady_; }
  // No more will be pushed.
  void close() { ended_ = ended_ || file_ == nullptr; }

  // Reads on to `position`, unless the end of the source or of what was pushed comes first. Returns how far it got.
  std::int64_t reach(std::int64_t position);
  bool is_open() const { return open_; }
  bool ended() const { return ended_; }
  void copy(std::int64_t start, HostSpan data) const;
  void forget_before(std::int64_t position) { wanted_from_ = position; }

 private:
  HostSpan room_for(std::int64_t count);
  void note_block(std::int64_t count);

  FileReader* file_;
  bool open_;
  int axis_;
  std::int64_t value_bytes_;
  std::int64_t index_bytes_;
  std::int64_t begin_ = 0;  // of what `bytes_` holds
  std::int64_t end_ = 0;
  std::int64_t wanted_from_ = 0;
  std::int64_t last_block_ = 0;
  bool steady_ = false;
  bool ended_ = false;
  std::vector<std::byte> bytes_;
  std::optional<DeviceWindow> on_device_;
};

}  // namespace wavefuse::core
