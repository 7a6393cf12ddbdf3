// The scalar operations that are not plain C++, and index arithmetic.
#pragma once

#include "complex.cuh"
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

// exp(-2 pi i m / N) for 0 <= m < N.
template <class T, i64 N, class Integer>
INLINE Complex<T> twiddle(Integer m) {
  Complex<T> w;
  if constexpr (sizeof(T) == 8) {
    sincospi(double(m) * -2 / N, &w.im, &w.re);
  } else if constexpr ((N & (N - 1)) == 0 && N <= 1 << 24) {
    sincospif(float(m) * (-2.f / N), &w.im, &w.re);
  } else {
    sincospif(float(double(m > N / 2 ? m - N : m) * (-2.0 / N)), &w.im, &w.re);
  }
  return w;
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
