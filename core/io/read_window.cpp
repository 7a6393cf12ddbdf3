#include "io/read_window.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "io/samples/layout.hpp"

namespace wavefuse::core {

ReadWindow::ReadWindow(const InputSource& source)
    : file_(source.file.get()),
      open_(source.is_open()),
      axis_(slowest_axis(source.layout)),
      value_bytes_(bytes_per_value(source.layout)),
      index_bytes_(bytes_per_index(source.layout, axis_)) {}

std::int64_t ReadWindow::length_of(std::size_t block_bytes) const {
  const auto bytes = static_cast<std::int64_t>(block_bytes);
  if (index_bytes_ > 0 && bytes % index_bytes_ == 0) return bytes / index_bytes_;
  reject(fmt::format("a block of {} bytes is not a whole number of samples of {} bytes", bytes, index_bytes_));
}

HostSpan ReadWindow::room_for(std::int64_t count) {
  const std::int64_t unwanted = std::clamp(wanted_from_, begin_, end_) - begin_;
  begin_ += unwanted;
  const std::int64_t kept = (end_ - begin_) * index_bytes_;
  if (unwanted > 0 && kept > 0) std::memmove(bytes_.data(), bytes_.data() + unwanted * index_bytes_, kept);
  // It never shrinks, so that it is not filled with zeros for each chunk.
  bytes_.resize(std::max<std::size_t>(bytes_.size(), kept + count * index_bytes_));
  return HostSpan(bytes_).subspan(kept, count * index_bytes_);
}

void ReadWindow::push(ConstHostSpan block) {
  const std::int64_t count = length_of(block.size());
  const HostSpan room = room_for(count);
  const std::int64_t rows = index_bytes_ / value_bytes_;
  if (rows == 1) std::ranges::copy(block, room.begin());
  for (std::int64_t i = 0; rows > 1 && i < rows * count; ++i) {
    std::memcpy(&room[i * value_bytes_], &block[(i % rows * count + i / rows) * value_bytes_], value_bytes_);
  }
  note_block(count);
}

void ReadWindow::push(DeviceSpan block, Device& device, Stream stream) {
  if (!on_device_) on_device_.emplace(device, value_bytes_, index_bytes_);
  on_device_->push(block, wanted_from_, stream);
  note_block(length_of(block.bytes()));
}

void ReadWindow::note_block(std::int64_t count) {
  end_ += count;
  steady_ = std::exchange(last_block_, count) == count;
}

std::int64_t ReadWindow::reach(std::int64_t position) {
  const std::int64_t piece = std::max<std::int64_t>((1 << 20) / std::max<std::int64_t>(index_bytes_, 1), 1);
  while (end_ < position && !ended_ && file_ != nullptr) {
    const std::int64_t count = std::min(piece, position - end_);
    const std::int64_t got = file_->read(axis_, end_, count, room_for(count));
    end_ += got;
    ended_ = got < count;
  }
  return std::min(end_, position);
}

void ReadWindow::copy(std::int64_t start, HostSpan data) const {
  if (start < begin_) throw Error(Fault::running, "a chunk needs samples that have gone by");
  std::copy_n(bytes_.begin() + (start - begin_) * index_bytes_, data.size(), data.begin());
}

}  // namespace wavefuse::core
