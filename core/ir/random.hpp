#pragma once

#include <cstdint>

namespace wavefuse::core {

// ScalarOp::random: a multiple of 2^-53 in [0, 1). Every back end gives these bits.
constexpr double random_unit(std::uint64_t counter, std::uint64_t seed) {
  std::uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15U + seed * 0xd1b54a32d192ed03U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

}  // namespace wavefuse::core
