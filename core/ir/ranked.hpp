// A float32 and its place, packed into a float64 whose order is that of a search: NaN first, then by value, and then
// the earlier place. The place takes the bits that a float32 leaves zero. Every target gives these bits.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace wavefuse::core {

inline constexpr std::int64_t last_ranked_place = (1 << 29) - 1;

constexpr double ranked(double value, double place) {
  const double finite = value > 0x1p199 ? 0x1p199 : value < -0x1p199 ? -0x1p199 : value + 0.0;
  const auto bits = std::bit_cast<std::int64_t>(value != value ? 0x1p200 : finite);
  const std::int64_t whole = static_cast<std::int32_t>(place);
  return std::bit_cast<double>(bits | (bits < 0 ? whole : last_ranked_place - whole));
}

constexpr double ranked_place(double rank) {
  const auto bits = std::bit_cast<std::int64_t>(rank);
  return static_cast<std::int32_t>((bits < 0 ? bits : ~bits) & last_ranked_place);
}

// An infinity comes back as a number that rounds to one in single precision.
constexpr double ranked_value(double rank) {
  if (rank >= 0x1p200) return std::numeric_limits<double>::quiet_NaN();
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(rank) & ~last_ranked_place);
}

}  // namespace wavefuse::core
