// Running sums of whole numbers, across a warp or a block.
#pragma once

#include "complex.cuh"

// Over this lane and those before it.
template <class Int>
INLINE Int sum_to_lane(Int value) {
  EACH(level, 5) {
    const Int before = __shfl_up_sync(~0U, value, 1 << level);
    if (threadIdx.x % 32 >= 1 << level) value += before;
  }
  return value;
}

// Over the threads before this one. Every thread of the block calls it. `sums` has an element for each warp.
template <int Warps, class Int>
INLINE Int sum_before(Int value, Int* sums) {
  Int sum = sum_to_lane(value);
  if (threadIdx.x % 32 == 31) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  EACH(warp, Warps - 1) sum += warp < threadIdx.x / 32 ? sums[warp] : 0;
  __syncthreads();
  return sum - value;
}
