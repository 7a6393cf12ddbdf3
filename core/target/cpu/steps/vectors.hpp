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

  // The rest take the lanes as the parts of complex values.
  void swap_parts() {
    if constexpr (lanes == 8) {
      value = __builtin_shufflevector(value, value, 1, 0, 3, 2, 5, 4, 7, 6);
    } else {
      value = __builtin_shufflevector(value, value, 1, 0, 3, 2);
    }
  }
  // Adds i times the other.
  void add_turned(const Vector& other) {
    Vector swapped = other;
    swapped.swap_parts();
    take_parts(value - swapped.value, value + swapped.value);
  }
  // Makes complex products of these products of like parts, and those of unlike ones.
  void join_products(const Vector& crossed) {
    Vector first = *this;
    Vector second = crossed;
    first.swap_parts();
    second.swap_parts();
    take_parts(value - first.value, crossed.value + second.value);
  }
  void take_parts(const Lanes& real, const Lanes& imaginary) {
    if constexpr (lanes == 8) {
      value = __builtin_shufflevector(real, imaginary, 0, 9, 2, 11, 4, 13, 6, 15);
    } else {
      value = __builtin_shufflevector(real, imaginary, 0, 5, 2, 7);
    }
  }
};

}  // namespace wavefuse::core::cpu
