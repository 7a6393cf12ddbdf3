#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include "plan/memory.hpp"

namespace wavefuse::core {

// Host memory on a 256-byte boundary, which is not initialised.
class HostBuffer {
 public:
  HostBuffer() = default;
  // Throws an Error that gives the size, if there is not enough.
  explicit HostBuffer(std::size_t bytes);

  std::byte* data() const { return data_.get(); }
  std::size_t size() const { return bytes_; }
  HostSpan span() const { return {data_.get(), bytes_}; }
  // Keeps the contents. Shrinking moves nothing.
  void resize(std::size_t bytes);

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };

  std::unique_ptr<std::byte, Free> data_;
  std::size_t bytes_ = 0;
};

// As in "1.5 MiB".
std::string format_bytes(std::int64_t bytes);

}  // namespace wavefuse::core
