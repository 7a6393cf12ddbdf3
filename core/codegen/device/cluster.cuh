// Shared memory across the blocks of a cluster, from sm_90 on.
#pragma once

#include "complex.cuh"

template <class T>
INLINE T& in_block(int rank, T* own) {
  return *static_cast<T*>(__cluster_map_shared_rank(own, rank));
}

INLINE void sync_cluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}
