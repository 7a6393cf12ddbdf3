// Shared memory across the blocks of a cluster, from sm_90 on.
#pragma once

#include "complex.cuh"

#ifdef __CUDA_ARCH__

// Through these instructions an address takes one register, where a pointer would take two.
template <class T>
struct Remote {
  unsigned address;

  INLINE void operator=(Complex<T> value) const {
    if constexpr (sizeof(T) == 4) {
      asm volatile("st.shared::cluster.v2.f32 [%0], {%1, %2};" ::"r"(address), "f"(value.re), "f"(value.im) : "memory");
    } else {
      asm volatile("st.shared::cluster.v2.f64 [%0], {%1, %2};" ::"r"(address), "d"(value.re), "d"(value.im) : "memory");
    }
  }
  INLINE operator Complex<T>() const {
    Complex<T> value;
    if constexpr (sizeof(T) == 4) {
      asm volatile("ld.shared::cluster.v2.f32 {%0, %1}, [%2];"
                   : "=f"(value.re), "=f"(value.im)
                   : "r"(address)
                   : "memory");
    } else {
      asm volatile("ld.shared::cluster.v2.f64 {%0, %1}, [%2];"
                   : "=d"(value.re), "=d"(value.im)
                   : "r"(address)
                   : "memory");
    }
    return value;
  }
};

template <class T>
INLINE Remote<T> in_block(int rank, Complex<T>* own) {
  Remote<T> remote;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(remote.address)
      : "r"(unsigned(__cvta_generic_to_shared(own))), "r"(rank));
  return remote;
}

#else  // on the host, for tests

template <class T>
INLINE T& in_block(int rank, T* own) {
  return *static_cast<T*>(__cluster_map_shared_rank(own, rank));
}

#endif

INLINE void sync_cluster() {
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
}
