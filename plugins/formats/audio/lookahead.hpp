// A file, or a pipe in which one can look ahead and come back.
#pragma once

#include <algorithm>
#include <string>

#include "formats/common/descriptors.hpp"

namespace wavefuse::plugins {

class Lookahead {
 public:
  explicit Lookahead(const std::string& path) : file(path) {}

  InputFile file;

  // Gives fewer bytes at the end, and none from further ahead in a pipe than `reach`.
  int64_t read(int64_t offset, int64_t bytes, void* data) {
    if (file.seekable()) return file.read(offset, bytes, data);
    if (offset < start_ || offset > end() + reach) return 0;
    if (const int64_t held = std::ssize(held_), missing = offset + bytes - end(); missing > 0 && !ended_) {
      held_.resize(held + missing);
      const int64_t got = file.read(0, missing, held_.data() + held);
      held_.resize(held + got);
      ended_ = got < missing;
    }
    return offset < end() ? static_cast<int64_t>(held_.copy(static_cast<char*>(data), bytes, offset - start_)) : 0;
  }

  std::string peek(int64_t offset, int64_t bytes) {
    std::string seen(bytes, '\0');
    seen.resize(read(offset, bytes, seen.data()));
    return seen;
  }

  bool ends_at(int64_t offset) { return peek(offset - 1, 2).size() == 1; }

  // How far a pipe has been read.
  int64_t end() const { return start_ + std::ssize(held_); }

  void forget_before(int64_t offset) {
    const int64_t bytes = std::min(offset, end()) - start_;
    if (bytes < std::ssize(held_) / 2) return;
    held_.erase(0, bytes);
    start_ += bytes;
  }

  static constexpr int64_t reach = 1 << 24;

 private:
  std::string held_;
  int64_t start_ = 0;
  bool ended_ = false;
};

}  // namespace wavefuse::plugins
