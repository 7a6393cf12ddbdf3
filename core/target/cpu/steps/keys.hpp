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

// Each goes after all that are smaller, and after the equal ones that are there already. That takes count^2
// comparisons, but in vectors and with no branch.
template <class K>
void sort_few_keys(const K* keys, K* sorted, std::int64_t count) {
  constexpr int group = 16;
  std::array<std::uint8_t, few_keys> equal{};
  for (std::int64_t first = 0; first < count; first += group) {
    const std::int64_t members = std::min<std::int64_t>(group, count - first);
    std::array<K, group> own{};
    std::array<K, group> smaller{};
    members == group ? std::copy_n(keys + first, group, own.begin()) : std::copy_n(keys + first, members, own.begin());
#pragma GCC unroll 4
    for (std::int64_t j = 0; j < count; ++j) {
#pragma GCC unroll 1
      for (int i = 0; i < group; ++i) smaller[i] += keys[j] < own[i] ? 1 : 0;
    }
    for (std::int64_t i = 0; i < members; ++i) sorted[smaller[i] + equal[smaller[i]]++] = own[i];
  }
}

// Moves the keys in order of one byte, and gives the end of each digit's.
template <class K>
std::array<K*, 256> distribute(const K* keys, K* to, std::int64_t count, int place,
                               const std::array<std::int64_t, 256>& counts) {
  std::array<K*, 256> next;
  next[0] = to;
  for (int digit = 1; digit < 256; ++digit) next[digit] = next[digit - 1] + counts[digit - 1];
  for (std::int64_t i = 0; i < count; ++i) *next[key_byte(keys[i], place)]++ = keys[i];
  return next;
}

// A radix sort of keys that differ in their lowest `Bytes`. It goes from the highest of them until the parts fit in the
// cache, and then from the lowest. `spare` is as long as `keys`, and it returns the one that holds the result.
template <class K, int Bytes = sizeof(K)>
K* sort_keys(K* keys, K* spare, std::int64_t count) {
  constexpr std::int64_t in_cache = (256 << 10) / sizeof(K);
  if (count <= few_keys) return sort_few_keys(keys, spare, count), spare;
  std::array<std::array<std::int64_t, 256>, Bytes> counts{};
  if constexpr (Bytes > 1) {
    if (count > in_cache) {
      for (std::int64_t i = 0; i < count; ++i) ++counts[0][key_byte(keys[i], Bytes - 1)];
      K* part = spare;
      for (K* const end : distribute(keys, spare, count, Bytes - 1, counts[0])) {
        K* const home = keys + (part - spare);
        if (sort_keys<K, Bytes - 1>(part, home, end - part) == part) std::copy(part, end, home);
        part = end;
      }
      return keys;
    }
  }
  for (std::int64_t i = 0; i < count; ++i) {
    for (int place = 0; place < Bytes; ++place) ++counts[place][key_byte(keys[i], place)];
  }
  for (int place = 0; place < Bytes; ++place) {
    if (counts[place][key_byte(keys[0], place)] == count) continue;
    distribute(keys, spare, count, place, counts[place]);
    std::swap(keys, spare);
  }
  return keys;
}

}  // namespace wavefuse::core::cpu
