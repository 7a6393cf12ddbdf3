// Integers that compare as the values that they stand for do, with NaN last, and a sort of them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace wavefuse::core::cpu {

template <class T>
using Key = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

// Negative floating values run backwards. This turns them round, and is its own inverse.
template <class K>
K mirrored(K bits) {
  return bits < 0 ? bits ^ std::numeric_limits<K>::max() : bits;
}

template <class T>
Key<T> key_of(T value) {
  if constexpr (std::is_integral_v<T>) return value;
  return std::isnan(value) ? std::numeric_limits<Key<T>>::max() : mirrored(std::bit_cast<Key<T>>(value));
}

template <class T>
T value_of_key(Key<T> key) {
  return std::bit_cast<T>(std::is_integral_v<T> ? key : mirrored(key));
}

// Byte `place` of a key, counted so that the highest byte orders as the key does.
template <class K>
std::uint8_t key_byte(K key, int place) {
  return static_cast<std::uint8_t>((key ^ std::numeric_limits<K>::min()) >> 8 * place);
}

inline constexpr std::int64_t few_keys = 64;

// Each goes after all that are smaller, and equal ones before it. That takes count^2 comparisons, but in vectors and
// with no branch.
template <class K>
void sort_few_keys(const K* keys, K* sorted, std::int64_t count) {
  constexpr int group = 16;
  for (std::int64_t first = 0; first < count; first += group) {
    const std::int64_t members = std::min<std::int64_t>(group, count - first);
    std::array<K, group> own{};
    std::array<K, group> places{};
    members == group ? std::copy_n(keys + first, group, own.begin()) : std::copy_n(keys + first, members, own.begin());
    for (K j = 0; j < static_cast<K>(count); ++j) {
      const auto place = static_cast<K>(j - first);
#pragma GCC unroll 1
      for (K i = 0; i < group; ++i) places[i] += (keys[j] < own[i]) | ((keys[j] == own[i]) & (place < i));
    }
    for (std::int64_t i = 0; i < members; ++i) sorted[places[i]] = own[i];
  }
}

// A radix sort from the lowest byte. `spare` is as long as `keys`, and it returns the one that holds the result.
template <class K>
K* sort_keys(K* keys, K* spare, std::int64_t count) {
  if (count <= few_keys) return sort_few_keys(keys, spare, count), spare;
  constexpr int bytes = sizeof(K);
  std::array<std::array<std::int64_t, 256>, bytes> counts{};
  for (std::int64_t i = 0; i < count; ++i) {
    for (int place = 0; place < bytes; ++place) ++counts[place][key_byte(keys[i], place)];
  }
  for (int place = 0; place < bytes; ++place) {
    if (counts[place][key_byte(keys[0], place)] == count) continue;
    std::array<K*, 256> next;
    next[0] = spare;
    for (int digit = 1; digit < 256; ++digit) next[digit] = next[digit - 1] + counts[place][digit - 1];
    for (std::int64_t i = 0; i < count; ++i) *next[key_byte(keys[i], place)]++ = keys[i];
    std::swap(keys, spare);
  }
  return keys;
}

}  // namespace wavefuse::core::cpu
