// The samples that a reader says never arrived.
#pragma once

#include <cstdint>
#include <map>

namespace wavefuse::core {

class Losses {
 public:
  // Returns whether any of them is news: a file may be read more than once.
  bool add(std::int64_t start, std::int64_t count);

  std::int64_t samples() const { return samples_; }
  std::int64_t gap_count() const { return std::ssize(gaps_) + unlisted_; }
  // The end of each gap, by its start. No two touch. A bad link has gaps without end, so only so many are listed.
  static constexpr std::size_t most_listed = 100'000;
  const std::map<std::int64_t, std::int64_t>& gaps() const { return gaps_; }

 private:
  std::map<std::int64_t, std::int64_t> gaps_;
  std::int64_t samples_ = 0;
  std::int64_t unlisted_ = 0;
  std::int64_t unlisted_end_ = 0;
};

}  // namespace wavefuse::core
