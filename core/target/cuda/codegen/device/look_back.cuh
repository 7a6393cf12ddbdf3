// Carries a filter's state from block to block within one launch, so that a long sequence is read only once.
//
// Each block posts what its span gains from rest. The last of every 32 also posts what those 32 gain, and so on up. A
// block then adds up at most 31 posts of each level, always in the same order, and waits only for blocks that started
// before it.
#pragma once

#include "reduce.cuh"

// No number is posted with these bits, which all posts start with.
constexpr i64 not_posted = -1;

template <class F>
struct Post {
  static constexpr int words = sizeof(F) / sizeof(i64);
  i64 bits[words];

  INLINE void write(const F& gain) volatile {
    i64 own[words];
    memcpy(own, &gain, sizeof own);
    EACH(i, words) bits[i] = own[i] == not_posted ? own[i] - 1 : own[i];
  }
  INLINE F await() const volatile {
    i64 own[words];
    EACH(i, words) own[i] = bits[i];
    EACH(i, words) while (own[i] == not_posted) own[i] = bits[i];
    F gain;
    memcpy(&gain, own, sizeof own);
    return gain;
  }
};

// The state at the start of span `number`, from the `count` posts of the lowest level and those of the others after
// them. For each level, `decays` holds those over 0 to 31 of its stretches, with the matrices interleaved. Every thread
// calls it, and only the first warp's result counts.
template <int Levels, class F, class Int>
INLINE F look_back(F gain, Int number, Int count, Post<F>* posts, const double* decays) {
  constexpr int table = 32 * F::order * F::order;
  const int lane = threadIdx.x;
  F sums[Levels];
  bool is_last = true;
  EACH(level, Levels) {
    const Int own = number >> 5 * level;
    if (is_last && lane == 0) posts[own].write(gain);
    sums[level].start_from(nullptr);
    if (lane < (own & 31)) sums[level].inherit(posts[own - 1 - lane].await(), decays + level * table + lane, 32);
    EACH(i, F::order) sums[level].state[i] = combine_lanes<Sum, 32, 1>(sums[level].state[i], sums[level].state);
    is_last = is_last && (own & 31) == 31;
    if (is_last) gain.inherit(sums[level], decays + level * table + 1, 32);
    posts += (count >> 5 * level) + 1;
  }
  EACH(i, Levels - 1) {
    const int level = Levels - 2 - i;
    sums[level].inherit(sums[level + 1], decays + level * table + (number >> 5 * level & 31), 32);
  }
  return sums[0];
}
