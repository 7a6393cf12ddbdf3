// Compiles a loop once for each instruction set, and picks one at run time.
#pragma once

#include <cstdlib>
#include <type_traits>

// The loop that follows writes no element that a later iteration reads.
#ifdef __clang__
#define WAVEFUSE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define WAVEFUSE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace wavefuse::core::cpu {

#ifdef __x86_64__

inline bool use_avx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && std::getenv("WAVEFUSE_NO_AVX2") == nullptr;
}

template <auto Loop, class... Args>
[[gnu::target("avx2,fma"), gnu::flatten]] std::invoke_result_t<decltype(Loop), Args...> with_avx2(Args... args) {
  return Loop(args...);
}

template <auto Loop>
auto fastest() -> decltype(Loop) {
  if (use_avx2()) return with_avx2<Loop>;
  return Loop;
}

template <auto Loop, class... Args>
[[gnu::target("avx512f,avx512dq,avx512vl,avx2,fma"), gnu::flatten]] void with_avx512(Args... args) {
  Loop(args...);
}

// For a loop with so much arithmetic that vectors of twice the width pay.
template <auto Loop>
auto widest() -> decltype(Loop) {
  if (use_avx2() && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) return with_avx512<Loop>;
  return fastest<Loop>();
}

#else

inline bool use_avx2() { return false; }

template <auto Loop>
auto fastest() -> decltype(Loop) {
  return Loop;
}

template <auto Loop>
auto widest() -> decltype(Loop) {
  return Loop;
}

#endif

}  // namespace wavefuse::core::cpu
