// Compaction with no atomics, so that the order is the same on every run. Each block counts what its tile keeps, one
// block turns the counts into starts, and each tile then writes its places from there.
#pragma once

#include "complex.cuh"

extern __shared__ double2 shared[];

// The sum of the values of the threads before this one, and of all. Every thread of the block must take part.
INLINE i64 sum_before(i64 own, i64& total) {
  i64* const warps = reinterpret_cast<i64*>(shared);
  i64 sum = own;
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const i64 earlier = __shfl_up_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 >= distance) sum += earlier;
  }
  __syncthreads();
  if (threadIdx.x % 32 == 31) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  total = 0;
  for (unsigned warp = 0; warp < blockDim.x / 32; warp++) {
    if (warp == threadIdx.x / 32) sum += total;
    total += warps[warp];
  }
  return sum - own;
}

// A thread takes `Run` places in a row. With no `places`, the tile's count goes to `starts`.
template <int Run, class Keep>
INLINE void pack_tile(const Keep* keep, i64 length, i64* starts, i64* places) {
  const i64 first = (static_cast<i64>(blockIdx.x) * blockDim.x + threadIdx.x) * Run;
  unsigned kept = 0;
  int count = 0;
  EACH(i, Run) {
    if (first + i < length && keep[first + i] != 0) {
      kept |= 1u << i;
      count++;
    }
  }
  i64 total;
  const i64 before = sum_before(count, total);
  if (places == nullptr) {
    if (threadIdx.x == 0) starts[blockIdx.x] = total;
    return;
  }
  places += starts[blockIdx.x] + before;
  EACH(i, Run) {
    if (kept >> i & 1) *places++ = first + i;
  }
}

INLINE void find_starts(i64* starts, i64 tiles, i64* count) {
  i64 sum = 0;
  for (i64 first = 0; first < tiles; first += blockDim.x) {
    const i64 tile = first + threadIdx.x;
    i64 total;
    const i64 before = sum_before(tile < tiles ? starts[tile] : 0, total);
    if (tile < tiles) starts[tile] = sum + before;
    sum += total;
  }
  if (threadIdx.x == 0) *count = sum;
}

template <class T>
INLINE void copy_rows(const T* from, T* to, i64 width, const i64* places, i64 count) {
  const i64 threads = static_cast<i64>(gridDim.x) * blockDim.x;
  for (i64 i = static_cast<i64>(blockIdx.x) * blockDim.x + threadIdx.x; i < count * width; i += threads) {
    to[i] = from[width == 1 ? places[i] : places[i / width] * width + i % width];
  }
}
