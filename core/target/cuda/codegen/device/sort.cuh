// A merge sort of rows. A thread sorts its own keys in registers, a block merges those into runs of up to a tile, and
// each further launch merges pairs of runs. A merge is shared out by searching for where each share of it starts.
#pragma once

#include "keys.cuh"
#include "reduce.cuh"

// How many of the first `taken` keys of a merge come from the first run.
template <class Int, class First, class Second>
INLINE Int merge_split(Int taken, Int first_count, Int second_count, First first, Second second) {
  Int low = taken > second_count ? taken - second_count : 0;
  Int high = taken < first_count ? taken : first_count;
  while (low < high) {
    const Int middle = (low + high) / 2;
    if (first(middle) <= second(taken - 1 - middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// The same, by a warp that tries 32 places at once, since each try waits for memory. No run is longer than 2^bits.
template <class First, class Second>
INLINE i64 merge_split_in_warp(i64 taken, i64 first_count, i64 second_count, int bits, First first, Second second) {
  i64 low = taken > second_count ? taken - second_count : 0;
  const i64 high = taken < first_count ? taken : first_count;
  for (int shift = bits / 5 * 5; shift >= 0; shift -= 5) {
    const i64 place = low + (i64(threadIdx.x % 32 + 1) << shift) - 1;
    int before = place < high && first(place) <= second(taken - 1 - place);
    low += i64(combine_lanes<Sum, 32, 1>(before, &before)) << shift;
  }
  return low;
}

template <class T, int Threads, int Own>
struct Sorter : Keys<T> {
  using Key = typename Keys<T>::Key;
  using Keys<T>::key_of, Keys<T>::value_of, Keys<T>::last;
  static constexpr int tile = Threads * Own;

  Key* memory;  // a tile, and one more key for each thread against bank conflicts

  INLINE Key& at(int i) const { return memory[i + unsigned(i) / Own]; }

  // Between two barriers, puts each thread's keys in its own places.
  INLINE void put(const Key (&own)[Own]) const {
    __syncthreads();
    EACH(i, Own) at(threadIdx.x * Own + i) = own[i];
    __syncthreads();
  }

  // Merges the runs [begin, middle) and [middle, end) in place. Every thread calls it, for the merge that it lies in.
  INLINE void merge(int begin, int middle, int end) const {
    const int taken = threadIdx.x * Own - begin;
    const int split = merge_split(
        taken, middle - begin, end - middle, [&](int i) { return at(begin + i); },
        [&](int i) { return at(middle + i); });
    int a = begin + split, b = middle + taken - split;
    // A run that has ended reads as the last key, which only ties with others like it.
    Key from_a = a < middle ? at(a) : last, from_b = b < end ? at(b) : last;
    Key own[Own];
    EACH(i, Own) {
      const bool first = from_a <= from_b;
      own[i] = first ? from_a : from_b;
      const int next = first ? ++a : ++b;
      const Key key = next < (first ? middle : end) ? at(next) : last;
      from_a = first ? key : from_a;
      from_b = first ? from_b : key;
    }
    put(own);
  }

  // Sorts each run of 2^bits places. A row is `runs` of them, of which the last is filled up.
  INLINE void sort_runs(const T* from, T* to, i64 rows, i64 length, int bits, i64 runs) const {
    const i64 first_row = blockIdx.x / runs * (tile >> bits), first_place = blockIdx.x % runs * tile;
    const auto address = [&](int i) {
      const i64 row = first_row + (i >> bits), place = first_place + (i & ((1 << bits) - 1));
      return row < rows && place < length ? row * length + place : -1;
    };
    EACH(k, Own) {
      const int i = k * Threads + threadIdx.x;
      at(i) = address(i) >= 0 ? key_of(load(from + address(i))) : last;
    }
    __syncthreads();

    Key own[Own];
    EACH(i, Own) own[i] = at(threadIdx.x * Own + i);
    const auto order = [&](int i, int j) {
      const Key a = own[i], b = own[j];
      own[i] = a < b ? a : b;
      own[j] = a < b ? b : a;
    };
    // A bitonic network in which every comparison points up.
    _Pragma("unroll") for (int size = 2; size <= Own; size *= 2) {
      if (size > 1 << bits) continue;
      EACH(i, Own) if (i < (i ^ (size - 1))) order(i, i ^ (size - 1));
      _Pragma("unroll") for (int gap = Own / 4; gap > 0; gap /= 2) {
        EACH(i, Own) if (4 * gap <= size && i < (i ^ gap)) order(i, i ^ gap);
      }
    }
    put(own);
    for (int run = Own; run < 1 << bits; run *= 2) {
      const int begin = threadIdx.x * Own & -2 * run;
      merge(begin, begin + run, begin + 2 * run);
    }

    EACH(k, Own) {
      const int i = k * Threads + threadIdx.x;
      if (address(i) >= 0) to[address(i)] = value_of(at(i));
    }
  }

  // Writes one tile of the merges of sorted runs of 2^bits places. A row is `tiles` tiles.
  INLINE void merge_runs(const T* from, T* to, i64 length, int bits, i64 tiles) const {
    const auto least = [](i64 a, i64 b) { return a < b ? a : b; };
    const i64 row = blockIdx.x / tiles * length, place = blockIdx.x % tiles * tile, run = 1LL << bits;
    const i64 begin = place & -2 * run, middle = least(begin + run, length), end = least(middle + run, length);
    const T *first = from + row + begin, *second = from + row + middle;
    const int count = int(least(tile, length - place));

    i64* const splits = reinterpret_cast<i64*>(memory);
    // The first warp finds where the tile starts, and the second where it ends.
    const int warp = threadIdx.x / 32;
    const i64 found = merge_split_in_warp(
        warp < 2 ? place - begin + warp * count : 0, middle - begin, end - middle, bits,
        [&](i64 i) { return key_of(load(first + i)); }, [&](i64 i) { return key_of(load(second + i)); });
    if (threadIdx.x % 32 == 0) splits[warp] = found;
    __syncthreads();
    const i64 split = splits[0];
    const int of_first = int(splits[1] - split);
    __syncthreads();
    EACH(k, Own) {
      const int i = k * Threads + threadIdx.x;
      const T* source = i < of_first ? first + split + i : second + (place - begin - split) + (i - of_first);
      at(i) = i < count ? key_of(load(source)) : last;
    }
    __syncthreads();
    merge(0, of_first, tile);
    EACH(k, Own) {
      const int i = k * Threads + threadIdx.x;
      if (i < count) to[row + place + i] = value_of(at(i));
    }
  }
};
