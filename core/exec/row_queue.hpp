#pragma once

#include <algorithm>
#include <deque>

#include "ir/graph.hpp"
#include "plan/host_buffer.hpp"

namespace wavefuse::core {

// The bytes in one index of the first axis, whose own length need not be known.
inline std::int64_t row_bytes_of(const Node& node) {
  return element_count(Shape(node.shape.begin() + 1, node.shape.end())).value() * size_of(node.dtype);
}

// Rows that arrive in order, and are forgotten in order. Positions count from the first that ever came.
class RowQueue {
 public:
  explicit RowQueue(std::int64_t row_bytes) : row_bytes_(row_bytes) {}

  std::int64_t row_bytes() const { return row_bytes_; }
  Range held() const { return held_; }

  void push(std::int64_t count, const std::byte* rows) {
    bytes_.insert(bytes_.end(), rows, rows + count * row_bytes_);
    held_.end += count;
  }
  void forget_before(std::int64_t position) {
    const std::int64_t count = std::clamp(position, held_.begin, held_.end) - held_.begin;
    bytes_.erase(bytes_.begin(), bytes_.begin() + count * row_bytes_);
    held_.begin += count;
  }
  void copy(Range range, std::byte* to) const {
    if (overlap(range, held_) != range) throw Error(Fault::running, "a chunk needs events that have gone by");
    const auto first = bytes_.begin() + (range.begin - held_.begin) * row_bytes_;
    std::copy(first, first + range.size() * row_bytes_, to);
  }
  HostBuffer all() const {
    HostBuffer data(held_.end * row_bytes_);
    copy({0, held_.end}, data.data());
    return data;
  }

 private:
  std::int64_t row_bytes_;
  Range held_;
  std::deque<std::byte> bytes_;
};

}  // namespace wavefuse::core
