#include "cpu/aligned_bytes.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "graph/error.hpp"

namespace wavefuse::core::cpu {

AlignedBytes::AlignedBytes(std::size_t size) : size_(size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool huge = size >= huge_page;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? huge_page : 256, std::max<std::size_t>(size, 1)) != 0) {
    throw Error(Fault::running, fmt::format("out of memory: could not allocate {} bytes on the CPU", size),
                "set --memory to work in smaller chunks");
  }
  data_.reset(static_cast<std::byte*>(data));
  // Transforms over leading axes touch a new small page with every element.
  if (huge) madvise(data, size, MADV_HUGEPAGE);
}

}  // namespace wavefuse::core::cpu
