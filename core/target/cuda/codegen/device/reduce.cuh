// Reductions. Each combines its terms in a fixed order, so it gives the same bits on every run.
#pragma once

#include "scalar.cuh"

struct Sum {
  template <class T>
  INLINE static T start() {
    return T{};
  }
  template <class T>
  INLINE static T combine(T a, T b) {
    return a + b;
  }
};

struct Min {
  template <class T>
  INLINE static T start() {
    return T(__int_as_float(0x7f800000));
  }
  template <class T>
  INLINE static T combine(T a, T b) {
    return minimum(a, b);
  }
};

struct Max {
  template <class T>
  INLINE static T start() {
    return -Min::start<T>();
  }
  template <class T>
  INLINE static T combine(T a, T b) {
    return maximum(a, b);
  }
};

// Calls meet(term, is_new) for one lane's terms, in batches with no branch in them, so that a batch's loads are in
// flight together. There may be Whole batches, and a Partial one that is filled up with the last term.
template <int Lanes, int Batch, bool Whole, bool Partial, class Meet>
INLINE void each_term(int lane, int count, Meet meet) {
  int first = 0;
  if constexpr (Whole) {
    _Pragma("unroll 1") do {
      EACH(j, Batch) meet(first + lane + j * Lanes, true);
      first += Lanes * Batch;
    }
    while (first + Lanes * Batch <= count)
      ;
  }
  if constexpr (Partial) {
    EACH(j, Batch) {
      const int term = first + lane + j * Lanes;
      meet(term < count ? term : count - 1, term < count);
    }
  }
}

template <class T>
INLINE T from_lane(T value, int distance) {
  return __shfl_xor_sync(~0U, value, distance);
}
template <class T>
INLINE Complex<T> from_lane(Complex<T> value, int distance) {
  return {from_lane(value.re, distance), from_lane(value.im, distance)};
}

// Combines the values of Lanes threads that lie Stride apart. The first of them gets the result.
// Every thread of the block calls it, or of the warp if they lie in one. `scratch` has an element for each.
template <class Op, int Lanes, int Stride, class T>
INLINE T combine_lanes(T value, T* scratch) {
  constexpr int in_warp = Stride > 1 ? 1 : Lanes < 32 ? Lanes : 32;
  _Pragma("unroll") for (int distance = 1; distance < in_warp; distance *= 2) {
    value = Op::combine(value, from_lane(value, distance));
  }
  if constexpr (in_warp < Lanes) {
    __syncthreads();
    scratch[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x / Stride % Lanes == 0) {
      for (int lane = in_warp; lane < Lanes; lane += in_warp)
        value = Op::combine(value, scratch[threadIdx.x + lane * Stride]);
    }
  }
  return value;
}
