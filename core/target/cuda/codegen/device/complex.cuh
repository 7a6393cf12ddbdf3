// Complex numbers, and loads and stores of whole values.
#pragma once

#include "start.cuh"

#define INLINE __device__ __forceinline__
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

// Also two adjacent elements of a real array.
template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re, im;
};
using c32 = Complex<float>;
using c64 = Complex<double>;
using i64 = long long;

template <class T>
INLINE Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class T>
INLINE Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class T>
INLINE Complex<T> operator-(Complex<T> a) {
  return {-a.re, -a.im};
}
template <class T>
INLINE Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class T>
INLINE Complex<T> operator*(Complex<T> a, T b) {
  return {a.re * b, a.im * b};
}
template <class T>
INLINE Complex<T> operator/(Complex<T> a, T b) {
  return {a.re / b, a.im / b};
}
template <class T>
INLINE Complex<T> conj(Complex<T> a) {
  return {a.re, -a.im};
}
template <class T>
INLINE T abs2(Complex<T> a) {
  return a.re * a.re + a.im * a.im;
}

template <class T>
INLINE T zero() {
  return T{};
}

template <class To, class From>
INLINE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// The built-in type that moves a T at once.
template <class T>
INLINE auto word_for() {
  if constexpr (sizeof(T) == 1) return char{};
  if constexpr (sizeof(T) == 2) return short{};
  if constexpr (sizeof(T) == 4) return float{};
  if constexpr (sizeof(T) == 8) return float2{};
  if constexpr (sizeof(T) == 16) return double2{};
}
template <class T>
using Word = decltype(word_for<T>());
template <class T>
INLINE const Word<T>* as_word(const T* from) {
  return reinterpret_cast<const Word<T>*>(from);
}

// For memory that this kernel does not write, which lets the compiler move the load past stores.
template <class T>
INLINE T load(const T* from) {
  return __ldg(from);
}
template <class T>
INLINE Complex<T> load(const Complex<T>* from) {
  return same_bits<Complex<T>>(__ldg(as_word(from)));
}

// For a piece of a row whose next pieces are wanted soon. The L2 cache fetches 256 bytes, which suits the memory.
template <class T>
INLINE T load_widely(const T* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 4) {
    float word;
    asm volatile("ld.global.L2::256B.f32 %0, [%1];" : "=f"(word) : "l"(from));
    return same_bits<T>(word);
  } else if constexpr (sizeof(T) == 8) {
    float2 word;
    asm volatile("ld.global.L2::256B.v2.f32 {%0, %1}, [%2];" : "=f"(word.x), "=f"(word.y) : "l"(from));
    return same_bits<T>(word);
  }
#endif
  return *from;
}

// For data that is not needed again, which the cache then gives up first.
template <class T>
INLINE T load_passing(const T* from) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) return same_bits<T>(__ldcs(as_word(from)));
#endif
  return load(from);
}
template <class T>
INLINE void store_passing(T* to, T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8)
    return __stcs(reinterpret_cast<Word<T>*>(to), same_bits<Word<T>>(value));
#endif
  *to = value;
}

INLINE void load_into_cache([[maybe_unused]] const void* line) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
#endif
}

template <class T>
INLINE const Complex<T>* pair_at(const T* first) {
  return reinterpret_cast<const Complex<T>*>(first);
}
template <class T>
INLINE Complex<T>* pair_at(T* first) {
  return reinterpret_cast<Complex<T>*>(first);
}
