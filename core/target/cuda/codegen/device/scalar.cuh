// The scalar operations that are not plain C++, and index arithmetic.
#pragma once

#include "angles.cuh"
#include "halves.cuh"
#include "ranked.cuh"

template <class T>
INLINE T minimum(T a, T b) {
  return a < b || a != a ? a : b;
}
template <class T>
INLINE T maximum(T a, T b) {
  return a > b || a != a ? a : b;
}
#if __CUDA_ARCH__ >= 800
INLINE float minimum(float a, float b) {
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
INLINE float maximum(float a, float b) {
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#endif

// To within two units in the last place, of a number that is not subnormal.
INLINE float rough_inverse_root(float x) {
#ifdef __CUDA_ARCH__
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / sqrt(x);
#endif
}

// Unlike CUDA's it has no branch, so that a thread's elements overlap.
INLINE float hypotenuse(float a, float b) {
  const float larger = fmax(fabs(a), fabs(b)), infinity = __int_as_float(0x7f800000);
  const unsigned exponent = __float_as_uint(fmin(fmax(larger, 0x1p-126f), 0x1p126f)) & 0x7f800000;
  const float down = __int_as_float(0x7f000000 - exponent), x = a * down, y = b * down;
  const float square = fma(x, x, y * y), inverse = rough_inverse_root(fmax(square, 0x1p-100f)), root = square * inverse;
  return larger == infinity ? infinity : fma(fma(-root, root, square), 0.5f * inverse, root) * __int_as_float(exponent);
}
INLINE double hypotenuse(double a, double b) { return hypot(a, b); }

template <class T>
INLINE T modulo(T a, T b) {
  const T rest = fmod(a, b);
  return rest == 0 ? copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

INLINE i64 saturate(i64 x, i64 low, i64 high) { return x < low ? low : x > high ? high : x; }

template <class T>
INLINE i64 round_and_saturate(T x, i64 low, i64 high) {
  return x != x ? 0 : x <= T(low) ? low : x >= T(high) ? high : llrint(x);
}

INLINE double random_unit(double counter, double seed) {
  using u64 = unsigned long long;
  u64 bits = (u64(counter) + 1) * 0x9e3779b97f4a7c15ULL + u64(seed) * 0xd1b54a32d192ed03ULL;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
  return double((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

template <class Integer>
INLINE Integer clamp(Integer x, Integer low, Integer high) {
  return x < low ? low : x > high ? high : x;
}

// NaN gives 0.
template <class T>
INLINE i64 look_up(T position, i64 last) {
  return position >= T(last) ? last : position > 0 ? i64(position) : 0;
}

// x / d for x below 2^31, given shift = ceil(log2(d)) and magic = 2^32 * (2^shift - d) / d + 1.
INLINE int divide(int x, int magic, int shift) { return (__umulhi(x, magic) + x) >> shift; }
