#include "target/cpu/strips/shuffled_loops.hpp"

#ifdef __x86_64__

#include <immintrin.h>

#include <array>
#include <cstring>

#include "ir/functions.hpp"
#include "target/cpu/strips/instruction_set.hpp"

#define WAVEFUSE_AVX2 [[gnu::target("avx2,fma")]]

namespace wavefuse::core::cpu {
namespace {

// NOLINTBEGIN(portability-simd-intrinsics)

// Each of these does eight elements.
using Group = void (*)(float* out, const float* a, const float* b, const float* c);

// Swaps the middle quarters, which is all that separates in-lane shuffles from the order in memory.
WAVEFUSE_AVX2 inline __m256 across(__m256 x) {
  return _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(x), 0xd8));
}

template <bool Scaled>
WAVEFUSE_AVX2 inline void product(float* out, const float* a, const float* b, const float* c) {
  const __m256 scale = _mm256_set1_ps(Scaled ? *c : 1);
  for (int half = 0; half < 16; half += 8) {
    const __m256 x = _mm256_loadu_ps(a + half);
    const __m256 y = _mm256_loadu_ps(b + half);
    const __m256 crossed = _mm256_permute_ps(x, 0xb1) * _mm256_movehdup_ps(y);
    _mm256_storeu_ps(out + half, _mm256_fmaddsub_ps(x, _mm256_moveldup_ps(y), crossed) * scale);
  }
}

WAVEFUSE_AVX2 inline void scaled(float* out, const float* a, const float* b, const float* /*c*/) {
  const __m256 factors = across(_mm256_loadu_ps(b));
  _mm256_storeu_ps(out, _mm256_loadu_ps(a) * _mm256_unpacklo_ps(factors, factors));
  _mm256_storeu_ps(out + 8, _mm256_loadu_ps(a + 8) * _mm256_unpackhi_ps(factors, factors));
}

WAVEFUSE_AVX2 inline void squared_magnitude(float* out, const float* a, const float* /*b*/, const float* /*c*/) {
  const __m256 re = _mm256_shuffle_ps(_mm256_loadu_ps(a), _mm256_loadu_ps(a + 8), 0x88);
  const __m256 im = _mm256_shuffle_ps(_mm256_loadu_ps(a), _mm256_loadu_ps(a + 8), 0xdd);
  _mm256_storeu_ps(out, across(_mm256_fmadd_ps(re, re, im * im)));
}

template <int Choice>
WAVEFUSE_AVX2 inline void part(float* out, const float* a, const float* /*b*/, const float* /*c*/) {
  _mm256_storeu_ps(out, across(_mm256_shuffle_ps(_mm256_loadu_ps(a), _mm256_loadu_ps(a + 8), Choice)));
}

template <bool Imaginary>
WAVEFUSE_AVX2 inline void interleaved(float* out, const float* a, const float* b, const float* /*c*/) {
  const __m256 re = across(_mm256_loadu_ps(a));
  const __m256 im = Imaginary ? across(_mm256_loadu_ps(b)) : _mm256_setzero_ps();
  _mm256_storeu_ps(out, _mm256_unpacklo_ps(re, im));
  _mm256_storeu_ps(out + 8, _mm256_unpackhi_ps(re, im));
}

// NOLINTEND(portability-simd-intrinsics)

// The numbers are the floats in an element of the result and of each argument.
template <Group Function, std::ptrdiff_t Out, std::ptrdiff_t A, std::ptrdiff_t B>
WAVEFUSE_AVX2 void in_groups(void* out, const void* a, const void* b, const void* c, int count) {
  auto* z = static_cast<float*>(out);
  const auto* x = static_cast<const float*>(a);
  const auto* y = static_cast<const float*>(b);
  for (; count >= 8; count -= 8, z += 8 * Out, x += 8 * A, y += 8 * B) Function(z, x, y, static_cast<const float*>(c));
  if (count == 0) return;
  std::array<std::array<float, 16>, 3> rest{};
  std::memcpy(rest[1].data(), x, sizeof(float) * A * count);
  std::memcpy(rest[2].data(), y, sizeof(float) * B * count);
  Function(rest[0].data(), rest[1].data(), rest[2].data(), static_cast<const float*>(c));
  std::memcpy(z, rest[0].data(), sizeof(float) * Out * count);
}

}  // namespace

ElementLoop scaled_product_loop() { return use_avx2() ? in_groups<product<true>, 2, 2, 2> : nullptr; }

ElementLoop shuffled_loop(ScalarOp op, DType result, const std::vector<DType>& args) {
  if (!use_avx2()) return nullptr;
  if (args[0] == DType::float32 && result == DType::complex64) {
    if (op == ScalarOp::cast) return in_groups<interleaved<false>, 2, 1, 0>;
    if (op == ScalarOp::complex) return in_groups<interleaved<true>, 2, 1, 1>;
  }
  if (args[0] != DType::complex64) return nullptr;
  if (op == ScalarOp::multiply)
    return is_complex(args[1]) ? in_groups<product<false>, 2, 2, 2> : in_groups<scaled, 2, 2, 1>;
  if (op == ScalarOp::abs2) return in_groups<squared_magnitude, 1, 2, 0>;
  if (op == ScalarOp::real) return in_groups<part<0x88>, 1, 2, 0>;
  if (op == ScalarOp::imag) return in_groups<part<0xdd>, 1, 2, 0>;
  return nullptr;
}

}  // namespace wavefuse::core::cpu

#else

namespace wavefuse::core::cpu {

ElementLoop scaled_product_loop() { return nullptr; }
ElementLoop shuffled_loop(ScalarOp /*op*/, DType /*result*/, const std::vector<DType>& /*args*/) { return nullptr; }

}  // namespace wavefuse::core::cpu

#endif
