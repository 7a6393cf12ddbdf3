// What CUDA gives a kernel, for the host compiler. It includes nothing, so that compiling stays quick.
#pragma once

#define __device__
#define __global__
#define __shared__
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes)
#define __launch_bounds__(...)
#define __builtin_assume(condition) ((condition) ? void() : __builtin_trap())
#define memcpy __builtin_memcpy

using size_t = decltype(sizeof 0);
struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) double2 {
  double x, y;
};

// Keep in step with fibers.hpp.
enum class Barrier { block, team, warp };
struct Position {
  struct {
    unsigned x;
  } thread, block, block_size, grid_size;
  void (*barrier)(Barrier);
};
Position position;
#define threadIdx position.thread
#define blockIdx position.block
#define blockDim position.block_size
#define gridDim position.grid_size

double2 shared[1 << 14];

inline void __syncthreads() { position.barrier(Barrier::block); }
inline void sync_some_threads() { position.barrier(Barrier::team); }
inline void __syncwarp() { position.barrier(Barrier::warp); }

// Every thread of the warp must take part.
template <class T>
T from_thread(T value, unsigned thread) {
  static T lanes[1024];
  lanes[threadIdx.x] = value;
  __syncwarp();
  value = lanes[thread];
  __syncwarp();
  return value;
}
template <class T>
T __shfl_xor_sync(unsigned, T value, int distance) {
  return from_thread(value, threadIdx.x ^ distance);
}

template <class T>
T __shfl_up_sync(unsigned, T value, unsigned distance) {
  return from_thread(value, threadIdx.x % 32 < distance ? threadIdx.x : threadIdx.x - distance);
}

inline unsigned __ballot_sync(unsigned, bool vote) {
  static unsigned warps[32];
  unsigned& votes = warps[threadIdx.x / 32];
  votes = (votes & ~(1U << threadIdx.x % 32)) | unsigned(vote) << threadIdx.x % 32;
  __syncwarp();
  const unsigned all = votes;
  __syncwarp();
  return all;
}
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }

template <class T>
T __ldg(const T* from) {
  if (reinterpret_cast<size_t>(from) % alignof(T) != 0) __builtin_trap();
  T value;
  memcpy(&value, from, sizeof value);
  return value;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }

// Only one fiber runs at a time.
inline void atomicAdd(unsigned long long* to, unsigned long long value) { *to += value; }
inline unsigned atomicAdd(unsigned* to, unsigned value) { return (*to += value) - value; }
inline void atomicOr(unsigned* to, unsigned value) { *to |= value; }
inline void atomicMax(unsigned* to, unsigned value) { *to = *to < value ? value : *to; }

#define MATH(name)                            \
  template <class T, class... More>           \
  auto name(T x, More... more) {              \
    if constexpr (sizeof(T) == 4) {           \
      return __builtin_##name##f(x, more...); \
    } else {                                  \
      return __builtin_##name(x, more...);    \
    }                                         \
  }
// clang-format off
MATH(fabs) MATH(sqrt) MATH(exp) MATH(log) MATH(log10) MATH(sin) MATH(cos) MATH(floor) MATH(rint) MATH(llrint)
MATH(pow) MATH(fmod) MATH(atan2) MATH(hypot) MATH(fma) MATH(ldexp) MATH(copysign) MATH(erf) MATH(fmin) MATH(fmax)
MATH(tan) MATH(asin) MATH(acos) MATH(atan) MATH(sinh) MATH(cosh) MATH(tanh) MATH(log2) MATH(log1p) MATH(expm1)

template <class T>
void sincospi(T x, T* sine, T* cosine) {
  *sine = __builtin_sinl(x * 3.14159265358979323846264L);
  *cosine = __builtin_cosl(x * 3.14159265358979323846264L);
}
inline void sincos(double x, double* sine, double* cosine) { __builtin_sincos(x, sine, cosine); }
// clang-format on

// Calls a kernel whose arguments lie in slots of 8 bytes.
template <class... Parameters>
struct Caller {
  template <class T>
  static T next(const unsigned long long*& slot) {
    T value;
    memcpy(&value, slot++, sizeof value);
    return value;
  }
  // The arguments of a braced constructor call are evaluated in order.
  Caller(void (*kernel)(Parameters...), Parameters... arguments) { kernel(arguments...); }
};
template <class... Parameters>
void call_kernel(void (*kernel)(Parameters...), const unsigned long long* slot) {
  Caller<Parameters...>{kernel, Caller<Parameters...>::template next<Parameters>(slot)...};
}
