#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace wavefuse::core::cpu {

// Uninitialised memory on a 256-byte boundary.
class AlignedBytes {
 public:
  AlignedBytes() = default;
  // Throws an Error that gives the size, if there is not enough.
  explicit AlignedBytes(std::size_t size);

  std::byte* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };
  std::unique_ptr<std::byte, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace wavefuse::core::cpu
