// What has arrived and is not read yet: bytes, and the gaps between them.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>
#include <span>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

// One thread adds, and another takes. Beyond a first part, it has only as much memory as the longest backlog has
// needed.
class Backlog {
 public:
  struct Gap {
    int64_t offset;
    int64_t bytes;
    bool dropped;  // here, for want of room
  };

  // Touching new memory is slower than receiving, so the part that a start fills is touched now.
  explicit Backlog(int64_t capacity) : capacity_(capacity) {
    for (int64_t bytes = 0; bytes < std::min<int64_t>(capacity / 8, 1 << 27); bytes += block_bytes)
      recycle(std::vector<std::byte>(block_bytes));
  }

  // Bytes for which there is no room become a gap, unless the source can `wait`.
  void put(std::span<const std::byte> bytes, bool wait) {
    std::unique_lock lock(mutex_);
    if (wait) room_.wait(lock, [&] { return held_ < capacity_ || ended_; });
    if (held_ >= capacity_) return add_gap(std::ssize(bytes), true);
    held_ += std::ssize(bytes);
    queued_ += std::ssize(bytes);
    while (!bytes.empty()) {
      if (pieces_.empty() || pieces_.back().gap > 0 || pieces_.back().bytes.size() == block_bytes) add_block();
      std::vector<std::byte>& block = pieces_.back().bytes;
      const auto part = bytes.first(std::min(bytes.size(), block_bytes - block.size()));
      block.insert(block.end(), part.begin(), part.end());
      bytes = bytes.subspan(part.size());
    }
    wake();
  }

  void skip(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    add_gap(bytes, false);
  }

  // From either side.
  void end() {
    const std::lock_guard lock(mutex_);
    ended_ = true;
    room_.notify_one();
    arrival_.notify_one();
  }

  // Fills `to`, but for the gaps that it lists. It gives fewer bytes only at the end.
  int64_t take(std::span<std::byte> to, std::vector<Gap>& gaps) {
    int64_t done = 0;
    while (done < std::ssize(to)) {
      std::unique_lock lock(mutex_);
      wanted_ = std::min({std::ssize(to) - done, capacity_ / 2, int64_t{block_bytes}});
      arrival_.wait(lock, [&] { return queued_ >= wanted_ || held_ >= capacity_ || ended_; });
      wanted_ = INT64_MAX;
      if (pieces_.empty()) break;
      Piece& piece = pieces_.front();
      const int64_t length = std::ssize(piece.bytes);
      const bool in_gap = piece.taken >= length;
      const int64_t count = std::min(std::ssize(to) - done, length + (in_gap ? piece.gap : 0) - piece.taken);
      if (in_gap) {
        gaps.push_back({done, count, piece.dropped});
      } else {
        // The other thread changes only the last piece, and must not wait while a long backlog is copied.
        if (pieces_.size() > 1) lock.unlock();
        std::memcpy(&to[done], &piece.bytes[piece.taken], count);
        if (!lock) lock.lock();
        held_ -= count;
      }
      done += count;
      queued_ -= count;
      piece.taken += count;
      if (piece.taken == length + piece.gap) drop_front();
      room_.notify_one();
    }
    return done;
  }

 private:
  static constexpr std::size_t block_bytes = 1 << 17;

  struct Piece {
    std::vector<std::byte> bytes;
    int64_t gap = 0;  // after them
    bool dropped = false;
    int64_t taken = 0;
  };

  void wake() {
    if (queued_ >= wanted_ || held_ >= capacity_) arrival_.notify_one();
  }

  void add_block() {
    std::vector<std::byte>& block = pieces_.emplace_back().bytes;
    if (spare_.empty()) return block.reserve(block_bytes);
    block = std::move(spare_.back());
    spare_.pop_back();
  }

  void add_gap(int64_t bytes, bool dropped) {
    if (bytes == 0) return;
    if (pieces_.empty()) pieces_.emplace_back();
    Piece& last = pieces_.back();
    // A bad link would otherwise spend a whole block on each datagram.
    if (last.gap == 0 && last.bytes.size() < block_bytes / 2)
      recycle(std::exchange(last.bytes, {last.bytes.begin(), last.bytes.end()}));
    last.gap += bytes;
    last.dropped = last.dropped || dropped;
    queued_ += bytes;
    wake();
  }

  void recycle(std::vector<std::byte> block) {
    block.clear();
    if (block.capacity() >= block_bytes) spare_.push_back(std::move(block));
  }

  void drop_front() {
    recycle(std::move(pieces_.front().bytes));
    pieces_.pop_front();
  }

  int64_t capacity_;
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::condition_variable room_;
  std::deque<Piece> pieces_;
  std::vector<std::vector<std::byte>> spare_;
  int64_t held_ = 0;    // bytes that are not taken yet
  int64_t queued_ = 0;  // the same with the gaps
  int64_t wanted_ = INT64_MAX;
  bool ended_ = false;
};

}  // namespace wavefuse::plugins
