#include "plan/host_buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "ir/error.hpp"

namespace wavefuse::core {

HostBuffer::HostBuffer(std::size_t bytes) : bytes_(bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool huge = bytes >= huge_page;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? huge_page : 256, std::max<std::size_t>(bytes, 1)) != 0) {
    throw Error(Fault::running, "out of host memory: cannot allocate " + format_bytes(static_cast<std::int64_t>(bytes)),
                "set --memory to work in smaller chunks");
  }
  data_.reset(static_cast<std::byte*>(data));
  // Transforms over leading axes touch a new small page with every element.
  if (huge) madvise(data, bytes, MADV_HUGEPAGE);
}

void HostBuffer::resize(std::size_t bytes) {
  if (bytes > bytes_) {
    HostBuffer larger(bytes);
    std::copy_n(data_.get(), bytes_, larger.data_.get());
    data_ = std::move(larger.data_);
  }
  bytes_ = bytes;
}

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB"};
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

}  // namespace wavefuse::core
