// Short vectors, which the compiler maps to whatever instructions a loop is compiled for.
#pragma once

#include <cstdint>
#include <cstring>

namespace wavefuse::core::cpu {

template <class T>
struct Vector {
  static constexpr std::int64_t lanes = 32 / sizeof(T);
  using Lanes [[gnu::vector_size(32)]] = T;
  Lanes value;

  // By reference, since how a vector is passed depends on the instruction set.
  void load(const T* from) { std::memcpy(&value, from, sizeof value); }
  void store(T* to) const { std::memcpy(to, &value, sizeof value); }
};

}  // namespace wavefuse::core::cpu
