// Copies from device memory to shared memory that pass through no register. Before sm_80 they are ordinary ones.
#pragma once

#include "complex.cuh"

// A null source gives zero.
template <class T>
INLINE void start_copy(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(unsigned(__cvta_generic_to_shared(to))), "l"(from),
               "n"(sizeof(T)), "r"(from != nullptr ? int(sizeof(T)) : 0));
#else
  *to = from != nullptr ? *from : T{};
#endif
}

// The copies that the thread has started since the last call make one group.
INLINE void close_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for all but the thread's latest groups.
template <int Latest>
INLINE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Latest) : "memory");
#endif
}
