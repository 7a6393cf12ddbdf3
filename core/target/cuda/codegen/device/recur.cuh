// For the kernels of recurrences, which compute in double precision.
#pragma once

#include "reduce.cuh"

INLINE double widened(double x) { return x; }
template <class T>
INLINE c64 widened(Complex<T> z) {
  return {z.re, z.im};
}

// Every lane of a block of one warp calls it, and gets the same bits.
template <class T>
INLINE T sum_of_lanes(T value) {
  return combine_lanes<Sum, 32, 1>(value, &value);
}
