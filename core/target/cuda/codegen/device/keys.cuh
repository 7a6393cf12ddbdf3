// Integers that compare as the values that they stand for do, with NaN last.
#pragma once

#include "complex.cuh"

template <class T, class Integer, bool Floating>
struct KeysAs {
  using Key = Integer;
  static constexpr Key last = Key(~0ULL >> (65 - 8 * sizeof(Key)));

  INLINE static Key key_of(T value) {
    Key bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? last : mirrored(bits);
  }
  INLINE static T value_of(Key key) {
    key = mirrored(key);
    T value;
    memcpy(&value, &key, sizeof value);
    return value;
  }
  // Negative floating values run backwards.
  INLINE static Key mirrored(Key bits) { return Floating && bits < 0 ? bits ^ last : bits; }
};

template <class T>
struct Keys : KeysAs<T, i64, false> {};
template <>
struct Keys<float> : KeysAs<float, int, true> {};
template <>
struct Keys<double> : KeysAs<double, i64, true> {};
