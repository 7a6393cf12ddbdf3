// float16 and bfloat16, as their 16 bits. Rounding is half to even. There are no branches, so loops of these vectorise.
#pragma once

#include <bit>
#include <cstdint>

namespace wavefuse::encoding {

constexpr float from_float16(std::uint32_t bits) {
  const std::uint32_t size = bits & 0x7fff;
  const std::uint32_t normal = (size << 13) + (size >= 0x7c00 ? 224U << 23 : 112U << 23);
  const auto small = std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<std::int32_t>(size)) * 0x1p-24F);
  return std::bit_cast<float>((size < 0x400 ? small : normal) | (bits & 0x8000) << 16);
}

constexpr std::int32_t to_float16(float value) {
  const auto bits = std::bit_cast<std::int32_t>(value);
  const std::int32_t size = bits & 0x7fffffff;
  const std::int32_t normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  // The last place of a half is that of the smallest float16, so the sum does the rounding.
  const std::int32_t small = std::bit_cast<std::int32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3f000000;
  const std::int32_t beyond = size > 0x7f800000 ? 0x7e00 : 0x7c00;
  return (size >= 0x47800000 ? beyond : size < 0x38800000 ? small : normal) | (bits >> 16 & 0x8000);
}

constexpr float from_bfloat16(std::uint32_t bits) { return std::bit_cast<float>(bits << 16); }

constexpr std::int32_t to_bfloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return value != value ? 0x7fc0 : static_cast<std::int32_t>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

}  // namespace wavefuse::encoding
