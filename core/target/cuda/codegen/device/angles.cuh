// A cosine and a sine at once. In single precision these take about half the instructions of CUDA's, and are as
// accurate.
#pragma once

#include "complex.cuh"

// The point on the unit circle that lies `rest` past some quarter turns, for |rest| up to pi / 4.
INLINE c32 past_quarters(int quarters, float rest) {
  const float square = rest * rest;
  const float odd = fma(fma(-1.95146320e-4f, square, 8.33215564e-3f), square, -1.66666552e-1f);
  const float even = fma(fma(2.44324128e-5f, square, -1.38873095e-3f), square, 4.16666456e-2f);
  const float sine = fma(rest, fma(odd, square, 0.f), rest), cosine = fma(fma(even, square, -0.5f), square, 1.f);
  const bool swapped = (quarters & 1) != 0;
  const float re = swapped ? sine : cosine, im = swapped ? cosine : sine;
  return {((quarters + 1) & 2) != 0 ? -re : re, (quarters & 2) != 0 ? -im : im};
}

// Written out at every use, its long reduction would push a kernel out of the instruction cache.
__device__ __noinline__ c32 on_circle_from_afar(float angle) { return {cos(angle), sin(angle)}; }

INLINE c32 on_circle(float angle) {
  constexpr float rounder = 0x1.8p23f;  // a sum with it has the nearest whole number in its low bits
  const float shifted = fma(angle, 0.636619772f, rounder), quarters = shifted - rounder;
  const float rest =
      fma(quarters, -0x1.846988p-48f, fma(quarters, -0x1.4442dp-24f, fma(quarters, -0x1.921fb4p0f, angle)));
  c32 point = past_quarters(int(__float_as_uint(shifted)), rest);
  if (fabs(angle) > 0x1p13f) point = on_circle_from_afar(angle);
  return point;
}
INLINE c64 on_circle(double angle) {
  c64 point;
  sincos(angle, &point.im, &point.re);
  return point;
}

// exp(-2 pi i m / N), for |m| up to a few times N.
template <class T, i64 N, class Integer>
INLINE Complex<T> twiddle(Integer m) {
  if constexpr (sizeof(T) == 8) {
    c64 w;
    sincospi(double(m) * -2 / N, &w.im, &w.re);
    return w;
  } else {
    // The angle, in 2^32 parts of a turn. Whole turns overflow and are gone.
    using u64 = unsigned long long;
    constexpr u64 step = ~u64{0} / N + 1;
    const unsigned parts = unsigned(u64(m) * (0 - step) >> 32);
    return past_quarters(int((parts + (1U << 29)) >> 30), float(int(parts << 2)) * 3.65729520e-10f);
  }
}

// The same for m = coarse + fine. A thread's registers share few values of each, so most cost only a product.
template <class T, i64 N, class Integer>
INLINE Complex<T> twiddle(Integer coarse, Integer fine, bool has_fine) {
  return has_fine ? twiddle<T, N>(coarse) * twiddle<T, N>(fine) : twiddle<T, N>(coarse);
}
