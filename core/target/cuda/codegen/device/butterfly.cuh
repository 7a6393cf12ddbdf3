// Small transforms in registers. Sign is -1 for a forward transform and 1 for an inverse.
//
// A transform of R points computes X[k] = sum over j of x[j] * (w * exp(Sign * 2 pi i k / R))^j, so the twiddle w that
// links it to earlier rounds is part of its own roots. A twiddled radix-2 butterfly is then six fused multiply-adds.
#pragma once

#include "complex.cuh"

template <int N>
struct Constant {
  static constexpr int value = N;
};

template <int Count, int I = 0, class Body>
INLINE void unrolled(Body body) {
  if constexpr (I < Count) {
    body(Constant<I>{});
    unrolled<Count, I + 1>(body);
  }
}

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

template <int N, int K, int Sign, class T>
INLINE void pair(Complex<T>& a, Complex<T>& b, NoTwiddle) {
  if constexpr (4 * K % N == 0) {
    const Complex<T> turned = K == 0 ? b : quarter_turn<Sign>(b);
    b = a - turned;
    a = a + turned;
  } else {
    constexpr T re = cosine(K, N), im = Sign * sine(K, N);
    twiddled_pair(a, b, {re, im});
  }
}

template <int N, int K, int Sign, class T, int Columns>
INLINE void pair(Complex<T>& a, Complex<T>& b, Twiddle<T, Columns> twiddle) {
  constexpr int count = roots_in_layer(N), row = roots_below(N) + K % count;
  const Complex<T> w = twiddle.template root<Sign>(row);
  twiddled_pair(a, b, K < count ? w : quarter_turn<Sign>(w));
}

template <int N, int K, int J, int Sign, class T>
INLINE Complex<T> rotated(Complex<T> x, NoTwiddle) {
  constexpr T re = cosine(K * J, N), im = Sign * sine(K * J, N);
  return K == 0 ? x : x * Complex<T>{re, im};
}

template <int N, int K, int J, int Sign, class T, int Columns>
INLINE Complex<T> rotated(Complex<T> x, Twiddle<T, Columns> twiddle) {
  constexpr int row = roots_below(N) + K * (first_factor(N) - 1) + J - 1;
  return x * twiddle.template root<Sign>(row);
}

template <int P, class T>
struct UnitRoots {
  T re[P]{}, im[P]{};
  __device__ constexpr UnitRoots() {
    for (int k = 0; k < P; k++) re[k] = cosine(k, P), im[k] = sine(k, P);
  }
};

// Outputs k and P - k share their products. Unrolled loops over a table compile several times faster than a template
// for each of the P * P / 4 terms.
template <int P, int Sign, class T>
INLINE void odd_prime(Complex<T>* x) {
  constexpr UnitRoots<P, T> roots;
  Complex<T> sums[P / 2], differences[P / 2];
  const Complex<T> first = x[0];
  EACH(j, P / 2) {
    sums[j] = x[j + 1] + x[P - 1 - j];
    differences[j] = x[j + 1] - x[P - 1 - j];
    x[0] = x[0] + sums[j];
  }
  EACH(k, P / 2) {
    Complex<T> even = first, odd = differences[0] * roots.im[k + 1];
    EACH(j, P / 2) {
      const int root = (k + 1) * (j + 1) % P;
      even = even + sums[j] * roots.re[root];
      if (j > 0) odd = odd + differences[j] * roots.im[root];
    }
    x[k + 1] = even + quarter_turn<Sign>(odd);
    x[P - 1 - k] = even - quarter_turn<Sign>(odd);
  }
}

template <int N, int Sign, class T, class AnyTwiddle>
INLINE void transform(Complex<T>* x, AnyTwiddle twiddle) {
  if constexpr (N > 1) {
    constexpr int P = first_factor(N), M = N / P;
    Complex<T> parts[P][M];
    EACH(j, P) {
      EACH(i, M) parts[j][i] = x[i * P + j];
      transform<M, Sign>(parts[j], twiddle);
    }
    unrolled<M>([&](auto position) {
      constexpr int k = decltype(position)::value;
      Complex<T> group[P];
      EACH(j, P) group[j] = parts[j][k];
      if constexpr (P == 2) {
        pair<N, k, Sign>(group[0], group[1], twiddle);
      } else {
        unrolled<P - 1>([&](auto input) {
          constexpr int j = decltype(input)::value + 1;
          group[j] = rotated<N, k, j, Sign>(group[j], twiddle);
        });
        odd_prime<P, Sign>(group);
      }
      EACH(j, P) x[k + j * M] = group[j];
    });
  }
}

// Transforms v along the digit of its index that has R values and the given weight.
template <int R, int Weight, int Sign, class T, int Count, class AnyTwiddle>
INLINE void butterflies(Complex<T> (&v)[Count], AnyTwiddle twiddle) {
  EACH(group, Count / R) {
    const int first = group / Weight * Weight * R + group % Weight;
    Complex<T> x[R];
    EACH(j, R) x[j] = v[first + j * Weight];
    transform<R, Sign>(x, twiddle);
    EACH(j, R) v[first + j * Weight] = x[j];
  }
}
