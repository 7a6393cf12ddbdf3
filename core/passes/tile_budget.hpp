#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "plan/limits.hpp"

namespace wavefuse::core {

// How much of the chip one batch row may take.
struct TileBudget {
  std::int64_t preferred;  // leaves room for other blocks, whose arithmetic hides this one's loads
  std::int64_t most;       // still better than another pass over memory
  std::int64_t segment;    // adjacent bytes that a strided access should take at once
  std::int64_t least_segment;
};

inline TileBudget tile_budget(const DeviceLimits& limits) {
  if (!limits.gpu) return {limits.tile_bytes, limits.tile_bytes, 64, 64};
  // A quarter is left for padding against bank conflicts.
  const auto most = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(limits.tile_bytes * 3 / 4)));
  return {std::min<std::int64_t>(most, 64 << 10), most, 64, 32};
}

}  // namespace wavefuse::core
