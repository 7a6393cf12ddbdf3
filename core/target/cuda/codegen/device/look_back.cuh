// Carries a filter's state from block to block within one launch, so that a long sequence is read only once.
//
// Each block posts what its span gains from rest. The last of every 32 also posts what those 32 gain, and so on up. A
// block then adds up at most 31 posts of each level, always in the same order, and waits only for blocks that started
// before it.
#pragma once

#include "reduce.cuh"

// No number is posted with these bits, which set_scratch_bits gives all posts.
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
  INLINE void peek(Post& copy) const volatile { EACH(i, words) copy.bits[i] = bits[i]; }
  INLINE F await(Post peeked) const volatile {
    EACH(i, words) while (peeked.bits[i] == not_posted) peeked.bits[i] = bits[i];
    F gain;
    memcpy(&gain, peeked.bits, sizeof gain);
    return gain;
  }
};

// The state at the start of span `number`, from the `count` posts of the lowest level and those of the others after
// them. For each level, `decays` holds those over 0 to 31 of its stretches, with the matrices interleaved. The first
// warp calls it.
template <int Levels, class F, class Int>
INLINE F look_back(F gain, Int number, Int count, Post<F>* posts, const double* decays) {
  constexpr int table = 32 * F::order * F::order;
  const int lane = threadIdx.x;
  if (lane == 0) posts[number].write(gain);
  // Most posts are there already, and their loads go out together.
  Post<F>* places[Levels];
  Post<F> peeked[Levels];
  EACH(level, Levels) {
    places[level] = posts + (number >> 5 * level);
    if (lane < (number >> 5 * level & 31)) places[level][-1 - lane].peek(peeked[level]);
    posts += (count >> 5 * level) + 1;
  }
  F sums[Levels];
  bool is_last = true;
  EACH(level, Levels) {
    const Int own = number >> 5 * level;
    if (level > 0 && is_last && lane == 0) places[level]->write(gain);
    sums[level].start_from(nullptr);
    if (lane < (own & 31))
      sums[level].inherit(places[level][-1 - lane].await(peeked[level]), decays + level * table + lane, 32);
    EACH(i, F::order) sums[level].state[i] = combine_lanes<Sum, 32, 1>(sums[level].state[i], sums[level].state);
    is_last = is_last && (own & 31) == 31;
    if (is_last) gain.inherit(sums[level], decays + level * table + 1, 32);
  }
  EACH(i, Levels - 1) {
    const int level = Levels - 2 - i;
    sums[level].inherit(sums[level + 1], decays + level * table + (number >> 5 * level & 31), 32);
  }
  return sums[0];
}
