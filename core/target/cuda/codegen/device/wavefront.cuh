// Several kernels as one. See wavefront.hpp.
#pragma once

#include "complex.cuh"

extern __shared__ double2 shared[];

// For memory that another block of this launch wrote. The L1 cache may hold what was there before.
template <class T>
INLINE T load_fresh(const T* from) {
#ifdef __CUDA_ARCH__
  return same_bits<T>(__ldcg(as_word(from)));
#else
  return load(from);
#endif
}

// A barrier for the threads that stand for one of a step's blocks.
template <int Threads>
INLINE void sync_team() {
#ifdef __CUDA_ARCH__
  asm volatile("bar.sync %0, %1;" ::"r"(1 + threadIdx.x / Threads), "n"(Threads) : "memory");
#else
  sync_some_threads();
#endif
}

// Of the teams that have finished one step on one part. It starts with all its bits set.
struct alignas(128) Count {
  int less_one;

  // One thread of the team calls it, after a barrier.
  INLINE void add() {
#ifdef __CUDA_ARCH__
    asm volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(&less_one) : "memory");
#else
    less_one++;
#endif
  }

  // It does not acquire, which would empty the L1 cache of its tables: what those teams wrote takes load_fresh.
  INLINE void await(int teams) const {
#ifdef __CUDA_ARCH__
    for (int seen;; __nanosleep(100)) {
      asm volatile("ld.relaxed.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(&less_one) : "memory");
      if (seen + 1 == teams) break;
    }
#else
    __builtin_assume(less_one + 1 == teams);
#endif
  }
};
