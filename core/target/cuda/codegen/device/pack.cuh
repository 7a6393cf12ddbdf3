// Compaction with no atomics, so that the order is the same on every run. Each block counts what its tile keeps, one
// block turns the counts into starts, and each tile then writes its places from there.
#pragma once

#include "running_sum.cuh"

extern __shared__ double2 shared[];

constexpr int pack_warps = 8;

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
  const int before = sum_before<pack_warps>(count, reinterpret_cast<int*>(shared));
  if (places == nullptr) {
    if (threadIdx.x == blockDim.x - 1) starts[blockIdx.x] = before + count;
    return;
  }
  places += starts[blockIdx.x] + before;
  EACH(i, Run) {
    if (kept >> i & 1) *places++ = first + i;
  }
}

// A thread takes neighbouring tiles.
INLINE void find_starts(i64* starts, i64 tiles, i64* count) {
  const i64 each = (tiles + blockDim.x - 1) / blockDim.x, first = threadIdx.x * each;
  const i64 end = first + each < tiles ? first + each : tiles;
  i64 own = 0;
  _Pragma("unroll 8") for (i64 tile = first; tile < end; tile++) own += starts[tile];
  i64 sum = sum_before<pack_warps>(own, reinterpret_cast<i64*>(shared));
  _Pragma("unroll 8") for (i64 tile = first; tile < end; tile++) {
    const i64 kept = starts[tile];
    starts[tile] = sum;
    sum += kept;
  }
  if (threadIdx.x == blockDim.x - 1) *count = sum;
}

template <class T>
INLINE void copy_rows(const T* from, T* to, i64 width, const i64* places, i64 count) {
  const i64 threads = static_cast<i64>(gridDim.x) * blockDim.x;
  for (i64 i = static_cast<i64>(blockIdx.x) * blockDim.x + threadIdx.x; i < count * width; i += threads) {
    to[i] = from[width == 1 ? places[i] : places[i / width] * width + i % width];
  }
}
