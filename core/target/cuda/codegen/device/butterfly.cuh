// Small transforms in registers. Sign is -1 for a forward transform and 1 for an inverse.
//
// A transform of R points computes X[k] = sum over j of x[j] * (w * exp(Sign * 2 pi i k / R))^j, so the twiddle w that
// links it to earlier rounds is part of its own roots. A twiddled radix-2 butterfly is then six fused multiply-adds.
#pragma once

#include "complex.cuh"

// sin(2 pi k / n), for compile time.
__device__ constexpr double sine(int k, int n) {
  k = (k % n + n) % n;
  if (2 * k > n) return -sine(n - k, n);
  if (4 * k > n) return sine(n - 2 * k, 2 * n);
  const bool near_top = 8 * k > n;
  const double x = near_top ? 1.57079632679489661923 * (n - 4 * k) / n : 6.28318530717958647692 * k / n;
  double sum = 1;
  for (int i = near_top ? 23 : 24; i > 0; i -= 2) sum = 1 - sum * x * x / (i * (i + 1));
  return near_top ? sum : sum * x;
}
__device__ constexpr double cosine(int k, int n) { return sine(4 * k + n, 4 * n); }

// Twos come first, so that they are the outer layers. The host lays out tables of roots by the same three rules.
__device__ constexpr int first_factor(int n, int p = 2) { return n % p == 0 ? p : first_factor(n, p + 1); }
__device__ constexpr int roots_in_layer(int n) { return n % 4 == 0 ? n / 4 : n - n / first_factor(n); }
__device__ constexpr int roots_below(int n) {
  const int rest = n / first_factor(n);
  return rest == 1 ? 0 : roots_in_layer(rest) + roots_below(rest);
}

template <int Sign, class T>
INLINE Complex<T> quarter_turn(Complex<T> a) {
  return Sign > 0 ? Complex<T>{-a.im, a.re} : Complex<T>{a.im, -a.re};
}

// Takes the thread's number plus a zero that the compiler cannot see. Otherwise it finds that two rounds load the same
// roots, and keeps them from one to the other, in registers that it then has to spill.
template <int Threads>
INLINE int thread_anew(int thread) {
  __builtin_assume(thread >= 0 && thread < Threads);
  return thread;
}

// The first round of a transform has w = 1.
struct NoTwiddle {};
// The same where the points are real. Half of each layer then mirrors the rest, and the compiler drops its work.
struct RealPoints : NoTwiddle {};

// One thread's column of a table with a row for each root.
template <class T, int Columns>
struct Twiddle {
  const Complex<T>* column;
  template <int Sign>
  INLINE Complex<T> root(int row) const {
    const Complex<T> w = load(column + row * Columns);
    return Sign > 0 ? conj(w) : w;
  }
};

template <class T>
INLINE void twiddled_pair(Complex<T>& a, Complex<T>& b, Complex<T> w) {
  const Complex<T> sum{fma(w.re, b.re, fma(-w.im, b.im, a.re)), fma(w.re, b.im, fma(w.im, b.re, a.im))};
  b = {fma(T(2), a.re, -sum.re), fma(T(2), a.im, -sum.im)};
  a = sum;
}

template <int N, class T>
struct UnitRoots {
  T re[N]{}, im[N]{};
  __device__ constexpr UnitRoots() {
    for (int k = 0; k < N; k++) re[k] = cosine(k, N), im[k] = sine(k, N);
  }
};

// The last layer of a transform of an even number of points.
template <int N, int Sign, class T>
INLINE void pairs(Complex<T>* y, NoTwiddle) {
  constexpr UnitRoots<N, T> roots;
  EACH(k, N / 2) {
    Complex<T>&a = y[k], &b = y[k + N / 2];
    if (4 * k % N == 0) {
      const Complex<T> turned = k == 0 ? b : quarter_turn<Sign>(b);
      b = a - turned;
      a = a + turned;
    } else {
      twiddled_pair(a, b, {roots.re[k], Sign * roots.im[k]});
    }
  }
}

template <int N, int Sign, class T, int Columns>
INLINE void pairs(Complex<T>* y, Twiddle<T, Columns> twiddle) {
  constexpr int count = roots_in_layer(N), first = roots_below(N);
  EACH(k, N / 2) {
    const Complex<T> w = twiddle.template root<Sign>(first + k % count);
    twiddled_pair(y[k], y[k + N / 2], k < count ? w : quarter_turn<Sign>(w));
  }
}

// Before the last layer of any other, for the P points y[k + j * N / P].
template <int N, int P, int Sign, class T>
INLINE void rotate(Complex<T>* y, int k, NoTwiddle) {
  constexpr UnitRoots<N, T> roots;
  EACH(j, P) {
    if (k * j > 0) y[k + j * (N / P)] = y[k + j * (N / P)] * Complex<T>{roots.re[k * j], Sign * roots.im[k * j]};
  }
}

template <int N, int P, int Sign, class T, int Columns>
INLINE void rotate(Complex<T>* y, int k, Twiddle<T, Columns> twiddle) {
  constexpr int first = roots_below(N);
  EACH(j, P - 1) {
    Complex<T>& point = y[k + (j + 1) * (N / P)];
    point = point * twiddle.template root<Sign>(first + k * (P - 1) + j);
  }
}

// Outputs k and P - k share their products. Unrolled loops over a table compile several times faster than a template
// for each of the P * P / 4 terms.
template <int P, int Stride, int Sign, class T>
INLINE void odd_prime(Complex<T>* x) {
  constexpr UnitRoots<P, T> roots;
  Complex<T> sums[P / 2], differences[P / 2];
  const Complex<T> first = x[0];
  EACH(j, P / 2) {
    sums[j] = x[(j + 1) * Stride] + x[(P - 1 - j) * Stride];
    differences[j] = x[(j + 1) * Stride] - x[(P - 1 - j) * Stride];
    x[0] = x[0] + sums[j];
  }
  EACH(k, P / 2) {
    Complex<T> even = first, odd = differences[0] * roots.im[k + 1];
    EACH(j, P / 2) {
      const int root = (k + 1) * (j + 1) % P;
      even = even + sums[j] * roots.re[root];
      if (j > 0) odd = odd + differences[j] * roots.im[root];
    }
    x[(k + 1) * Stride] = even + quarter_turn<Sign>(odd);
    x[(P - 1 - k) * Stride] = even - quarter_turn<Sign>(odd);
  }
}

template <int N, int M, class T, class AnyTwiddle>
INLINE void mirror(Complex<T>*, AnyTwiddle) {}

// Butterfly k of a layer of M gives the results k + j * M, and those of butterfly M - k are their mirror images.
template <int N, int M, class T>
INLINE void mirror(Complex<T>* y, RealPoints) {
  EACH(i, N) {
    const int k = i % M;
    if (2 * k % M == 0 ? 2 * i > N : 2 * k > M) y[i] = conj(y[N - i]);
  }
}

// From every Stride-th of x to y. It has few loops and arrays, since the compiler takes long to remove each.
template <int N, int Stride, int Sign, class T, class AnyTwiddle>
INLINE void transform(const Complex<T>* x, Complex<T>* y, AnyTwiddle twiddle) {
  if constexpr (N == 1) {
    *y = *x;
  } else {
    constexpr int P = first_factor(N), M = N / P;
    EACH(j, P) transform<M, Stride * P, Sign>(x + j * Stride, y + j * M, twiddle);
    if constexpr (P == 2) {
      pairs<N, Sign>(y, twiddle);
    } else {
      EACH(k, M) {
        rotate<N, P, Sign>(y, k, twiddle);
        odd_prime<P, M, Sign>(y + k);
      }
    }
    mirror<N, M>(y, twiddle);
  }
}

// Transforms v along the digit of its index that has R values and the given weight.
template <int R, int Weight, int Sign, class T, int Count, class AnyTwiddle>
INLINE void butterflies(Complex<T> (&v)[Count], AnyTwiddle twiddle) {
  EACH(group, Count / R) {
    const int first = group / Weight * Weight * R + group % Weight;
    Complex<T> y[R];
    transform<R, Weight, Sign>(v + first, y, twiddle);
    EACH(j, R) v[first + j * Weight] = y[j];
  }
}
