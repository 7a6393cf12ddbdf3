#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace wavefuse::plugins {

// Reserves room in a string or a vector. With small pages, first touching a large one costs as much as parsing it.
template <class Container>
void reserve_large(Container& container, std::size_t count) {
  container.reserve(count);
  constexpr std::size_t page = 1 << 21;
  auto* const first = reinterpret_cast<char*>(container.data());
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(first) % page;
  const std::size_t bytes = count * sizeof(typename Container::value_type);
  if (bytes >= skipped + page) ::madvise(first + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
}

}  // namespace wavefuse::plugins
