// Sums of products of real and complex numbers.
#pragma once

#include "scalar.cuh"

template <class T>
INLINE void add_product(T& sum, T a, T b) {
  sum += a * b;
}
template <class T>
INLINE void add_product(Complex<T>& sum, Complex<T> a, T b) {
  sum = sum + a * b;
}
template <class T>
INLINE void add_product(Complex<T>& sum, T a, Complex<T> b) {
  sum = sum + b * a;
}
template <class T>
INLINE void add_product(Complex<T>& sum, Complex<T> a, Complex<T> b) {
  sum = {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

template <class T>
INLINE bool is_nan(T x) {
  return x != x;
}
template <class T>
INLINE bool is_nan(Complex<T> x) {
  return x.re != x.re || x.im != x.im;
}

template <class A, class B, bool = (sizeof(A) >= sizeof(B))>
struct Larger {
  using Type = A;
};
template <class A, class B>
struct Larger<A, B, false> {
  using Type = B;
};
// Of two numbers of one precision.
template <class A, class B>
using Product = typename Larger<A, B>::Type;

// 0 <= i < count
INLINE bool is_below(int i, int count) { return unsigned(i) < unsigned(count); }
INLINE bool is_below(i64 i, i64 count) { return i >= 0 && i < count; }
