#include "io/losses.hpp"

#include <algorithm>

namespace wavefuse::core {

bool Losses::add(std::int64_t start, std::int64_t count) {
  if (start < 0 || count <= 0 || count > INT64_MAX - start) return false;
  const std::int64_t before = samples_;
  std::int64_t end = start + count;
  if (gaps_.size() >= most_listed && start > gaps_.rbegin()->second) {
    unlisted_ += start > unlisted_end_ ? 1 : 0;
    samples_ += std::max<std::int64_t>(end - std::max(start, unlisted_end_), 0);
    unlisted_end_ = std::max(unlisted_end_, end);
    return samples_ > before;
  }
  auto gap = gaps_.upper_bound(start);
  if (gap != gaps_.begin() && std::prev(gap)->second >= start) --gap;
  for (; gap != gaps_.end() && gap->first <= end; gap = gaps_.erase(gap)) {
    start = std::min(start, gap->first);
    end = std::max(end, gap->second);
    samples_ -= gap->second - gap->first;
  }
  gaps_.emplace(start, end);
  samples_ += end - start;
  return samples_ > before;
}

}  // namespace wavefuse::core
