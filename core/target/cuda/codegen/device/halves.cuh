// As in encoding/halves.hpp. The other branches are for a host compiler.
#pragma once

#include "complex.cuh"

INLINE float from_float16(unsigned short bits) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  return __builtin_bit_cast(_Float16, bits);
#endif
}

INLINE unsigned short to_float16(float value) {
#ifdef __CUDA_ARCH__
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  return __builtin_bit_cast(unsigned short, _Float16(value));
#endif
}

INLINE float from_bfloat16(unsigned short bits) { return __int_as_float(unsigned(bits) << 16); }

INLINE unsigned short to_bfloat16(float value) {
  const unsigned bits = __float_as_uint(value);
  return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
