#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavefuse::core {

// Remembers slow results, such as compiled kernels, between processes. It lives in WAVEFUSE_CACHE_DIR, else in
// XDG_CACHE_HOME/wavefuse, else in ~/.cache/wavefuse. Any number of threads and processes may share it, and whatever
// goes wrong with its files is only a miss.
class DiskCache {
 public:
  static constexpr std::uint64_t default_capacity = std::uint64_t{256} << 20;

  // `kind` names a subfolder. Past `capacity` bytes in it, the entries that were used longest ago go.
  explicit DiskCache(std::string kind, std::uint64_t capacity = default_capacity);

  // A key may be of any length, and must match exactly.
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

 private:
  std::string folder_;  // empty if there is nowhere to keep it
  std::uint64_t capacity_;
};

}  // namespace wavefuse::core
