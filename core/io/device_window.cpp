#include "io/device_window.hpp"

#include <algorithm>

namespace wavefuse::core {

void DeviceWindow::make_room(std::int64_t count, std::int64_t wanted_from, Stream stream) {
  const auto holds = [&](const std::unique_ptr<Allocation>& memory, std::int64_t indices) {
    return memory && std::cmp_greater_equal(memory->span().bytes(), indices * index_bytes_);
  };
  if (holds(memory_, end_ + count - begin_)) return;
  const std::int64_t first = std::clamp(wanted_from, begin_, end_);
  const std::int64_t needed = end_ + count - first;
  if (!holds(spare_, needed)) {
    constexpr std::int64_t least_bytes = 1 << 20;
    spare_.reset();
    spare_ = device_.allocate(std::max(2 * needed * index_bytes_, least_bytes));
  }
  const DeviceSpan kept = first < end_ ? span(first, end_ - first) : DeviceSpan();
  if (kept.bytes() > 0) device_.copy(kept, spare_->span(), {kept.bytes()}, stream);
  std::swap(memory_, spare_);
  begin_ = first;
}

void DeviceWindow::push(DeviceSpan block, std::int64_t wanted_from, Stream stream) {
  const auto count = static_cast<std::int64_t>(block.bytes()) / index_bytes_;
  if (count == 0) return;
  make_room(count, wanted_from, stream);
  const DeviceSpan room = span(std::exchange(end_, end_ + count), count);
  if (index_bytes_ == value_bytes_) return device_.copy(block, room, {block.bytes()}, stream);

  // A transposition, with one call for each row or for each index, whichever are fewer.
  const auto value = static_cast<std::size_t>(value_bytes_);
  const std::size_t rows = index_bytes_ / value;
  const std::size_t indices = count;
  const auto at = [](DeviceSpan whole, std::size_t offset) { return whole.subspan(offset, whole.bytes() - offset); };
  for (std::size_t i = 0; i < std::min(rows, indices); ++i) {
    if (rows <= indices) {
      device_.copy(at(block, i * indices * value), at(room, i * value), {value, indices, value, rows * value}, stream);
    } else {
      device_.copy(at(block, i * value), at(room, i * rows * value), {value, rows, indices * value, value}, stream);
    }
  }
}

DeviceSpan DeviceWindow::span(std::int64_t start, std::int64_t count) const {
  if (start < begin_) throw Error(Fault::running, "a chunk needs samples that have gone by");
  return memory_->span().subspan((start - begin_) * index_bytes_, count * index_bytes_);
}

}  // namespace wavefuse::core
