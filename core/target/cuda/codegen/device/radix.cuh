// A radix sort of long rows, a byte at a time from the lowest. A row is cut into spans of whole tiles, and a pass takes
// three launches: each span counts its digits, the counts are summed, and each span moves its keys in order.
#pragma once

#include "keys.cuh"
#include "running_sum.cuh"

// The lanes that vote as this one does. Written in C++, it takes more instructions.
INLINE unsigned voting_alike(unsigned vote) {
#ifdef __CUDA_ARCH__
  unsigned lanes;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0;}"
               : "=r"(lanes)
               : "r"(vote));
  return lanes;
#else
  return __ballot_sync(~0U, vote != 0) ^ (vote != 0 ? 0U : ~0U);
#endif
}

// A block has a thread for each digit. `Int` holds a row's length. Between the passes, memory holds the keys
// themselves.
template <class T, class Int, int Own, int Byte>
struct RadixPass {
  using Key = typename Keys<T>::Key;
  static constexpr Key last = Keys<T>::last;
  static constexpr bool is_last = Byte == sizeof(T) - 1;
  static constexpr int digits = 256, warps = digits / 32, tile = digits * Own;

  struct Memory {
    Key keys[tile];
    Int starts[digits], sums[warps];
    int counts[warps][digits];
  };

  Memory& memory;
  i64 length, span, spans;
  Int* counts;  // for each row and digit: each span's, which become their running sums

  INLINE static Key read(const T* from) {
    return Byte == 0 ? Keys<T>::key_of(load(from)) : load(reinterpret_cast<const Key*>(from));
  }
  INLINE static void write(T* to, Key key) {
    if (is_last) *to = Keys<T>::value_of(key);
    if (!is_last) *reinterpret_cast<Key*>(to) = key;
  }
  INLINE static int digit_of(Key key) { return int((is_last ? key ^ ~last : key) >> 8 * Byte) & (digits - 1); }
  INLINE i64 row() const { return blockIdx.x / unsigned(spans); }
  INLINE i64 own_span() const { return blockIdx.x % unsigned(spans); }
  INLINE Int* own_counts() const { return counts + (row() * digits + threadIdx.x) * spans; }

  // Calls `use` with each tile of the span: a warp has neighbouring keys, and the last tile is filled up.
  template <class Use>
  INLINE void each_tile(const T* from, Use use) const {
    const int first = threadIdx.x / 32 * 32 * Own + threadIdx.x % 32;
    const i64 end = (own_span() + 1) * span < length ? (own_span() + 1) * span : length;
    for (i64 at = own_span() * span; at < end; at += tile) {
      const int count = length - at < tile ? int(length - at) : tile;
      const T* const source = from + row() * length + at + first;
      Key keys[Own];
      if (count == tile) {
        EACH(i, Own) keys[i] = read(source + 32 * i);
      } else {
        EACH(i, Own) keys[i] = first + 32 * i < count ? read(source + 32 * i) : last;
      }
      const i64 ahead = at + tile + threadIdx.x * (128 / sizeof(T));
      if (ahead < at + 2 * tile && ahead < end) load_into_cache(from + row() * length + ahead);
      use(keys, count);
    }
  }

  // The filling counts as the last digit of the last span, which nothing comes after.
  INLINE void count(const T* from) const {
    unsigned* const seen = reinterpret_cast<unsigned*>(memory.counts[0]);
    seen[threadIdx.x] = 0;
    __syncthreads();
    each_tile(from, [&](const Key(&keys)[Own], int) { EACH(i, Own) atomicAdd(seen + digit_of(keys[i]), 1U); });
    __syncthreads();
    own_counts()[own_span()] = seen[threadIdx.x];
  }

  // A warp takes one digit of one row.
  INLINE void sum_counts() const {
    const int lane = threadIdx.x % 32, each = int(spans + 31) / 32;
    Int* const own = counts + (i64(blockIdx.x) * warps + threadIdx.x / 32) * spans + lane * each;
    const int count = spans - lane * each < each ? int(spans) - lane * each : each;
    Int total = 0;
    _Pragma("unroll 8") for (int i = 0; i < count; i++) total += own[i];
    Int sum = sum_to_lane(total) - total;
    _Pragma("unroll 8") for (int i = 0; i < count; i++) own[i] = sum += own[i];
  }

  // How many of its warp's keys with the same digit come before each key. It leaves the warp's counts in memory.
  INLINE void rank_in_warp(const Key (&keys)[Own], int (&ranks)[Own]) const {
    const int lane = threadIdx.x % 32;
    int* const seen = memory.counts[threadIdx.x / 32];
    EACH(i, digits / 32) seen[lane + 32 * i] = 0;
    EACH(i, Own) {
      const int digit = digit_of(keys[i]);
      unsigned alike = ~0U;
      EACH(bit, 8) alike &= voting_alike(digit & 1 << bit);
      __syncwarp();
      ranks[i] = seen[digit] + __popc(alike & ((1U << lane) - 1));
      __syncwarp();
      if (alike >> lane == 1) seen[digit] = ranks[i] + 1;
    }
    __syncthreads();
  }

  // Each tile is put in order on chip, so that the keys of a digit are stored together.
  INLINE void move(const T* from, T* to) const {
    Int next =
        sum_before<warps>(own_counts()[spans - 1], memory.sums) + (own_span() > 0 ? own_counts()[own_span() - 1] : 0);
    to += row() * length;
    each_tile(from, [&](const Key(&keys)[Own], int count) {
      int ranks[Own];
      rank_in_warp(keys, ranks);
      int total = 0;
      EACH(warp, warps) total += memory.counts[warp][threadIdx.x];
      int place = int(sum_before<warps>(Int(total), memory.sums));
      memory.starts[threadIdx.x] = next - place;
      next += total;
      EACH(warp, warps) {
        const int in_warp = memory.counts[warp][threadIdx.x];
        memory.counts[warp][threadIdx.x] = place;
        place += in_warp;
      }
      __syncthreads();
      EACH(i, Own) memory.keys[memory.counts[threadIdx.x / 32][digit_of(keys[i])] + ranks[i]] = keys[i];
      __syncthreads();
      EACH(k, Own) {
        const int i = k * digits + threadIdx.x;
        const Key key = memory.keys[i];
        if (i < count) write(to + (memory.starts[digit_of(key)] + i), key);
      }
    });
  }
};
