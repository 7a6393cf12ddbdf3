// From sm_90 on, a kernel is launched before the one ahead of it in its stream has ended, which hides the launch.
#pragma once

// The first statement of every kernel.
__device__ __forceinline__ void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  // The compiler may move a load of read-only data ahead of the wait, but not ahead of a branch that depends on it.
  long long time;
  asm volatile("griddepcontrol.wait; mov.u64 %0, %%clock64;" : "=l"(time)::"memory");
  if (time == -1) __trap();
#endif
}
