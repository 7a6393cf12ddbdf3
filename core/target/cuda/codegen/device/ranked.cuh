// As in ir/ranked.hpp.
#pragma once

#include "complex.cuh"

constexpr int last_ranked_place = (1 << 29) - 1;

INLINE double ranked(double value, double place) {
  const double finite = value > 0x1p199 ? 0x1p199 : value < -0x1p199 ? -0x1p199 : value + 0.0;
  const i64 bits = __double_as_longlong(value != value ? 0x1p200 : finite);
  return __longlong_as_double(bits | (bits < 0 ? int(place) : last_ranked_place - int(place)));
}

// A search of values that come in the order of their places. Only the winner is then ranked.
struct Leader {
  float value;
  int term;

  INLINE void meet(float rival, int its_term) {
    const bool wins = !(rival <= value) && value == value;
    value = wins ? rival : value;
    term = wins ? its_term : term;
  }
};

INLINE double ranked_place(double rank) {
  const i64 bits = __double_as_longlong(rank);
  return int((bits < 0 ? bits : ~bits) & last_ranked_place);
}

INLINE double ranked_value(double rank) {
  return __longlong_as_double(rank >= 0x1p200 ? 0x7ff8LL << 48 : __double_as_longlong(rank) & ~i64(last_ranked_place));
}
