// The interpreter works on a strip at a time: a block of rows and columns of a nest's points, held in C order.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "target/cpu/strips/nest.hpp"

namespace wavefuse::core::cpu {

// The usual size keeps most of a long program's registers in the first-level cache. A short program has few, and
// one that only moves values has none.
inline constexpr int short_strip = 512;  // below this, starting a strip costs about as much as its work
inline constexpr int usual_strip = 1024;
inline constexpr int long_strip = 2048;
inline constexpr int strip_capacity = 8192;

// The variables that a strip's rows and columns run over. One that a nest lacks has an id of -1.
struct StripShape {
  Variable row{-1, 1};
  Variable column{-1, 1};
  int rows = 1;
  int columns = 1;
};

// The shape in which the nest's loads and stores cost least.
StripShape choose_strip_shape(const Nest& nest, const Variables& loops);

// What one thread's interpreter is working on.
struct alignas(128) Frame {
  std::vector<std::int64_t> at;          // each variable's value at the strip's first point, by id
  std::vector<const std::byte*> values;  // where each instruction's result lies
  std::byte* const* buffers = nullptr;
  std::byte* registers = nullptr;
  std::byte* slots = nullptr;
  std::int64_t slot_bytes = 0;

  // Gives the variables the values of their point with this number, in C order.
  void go_to(std::int64_t point, const Variables& variables) {
    for (auto variable = variables.rbegin(); variable != variables.rend(); ++variable) {
      at[variable->id] = point % variable->extent;
      point /= variable->extent;
    }
  }
  std::byte* address(BufferId buffer) const {
    return buffer >= 0 ? buffers[buffer] : slots + slot_of(buffer) * slot_bytes;
  }
};

// A rectangle within a strip.
struct Block {
  int rows = 1;
  int columns = 1;
  int first_row = 0;
  int first_column = 0;

  int count() const { return rows * columns; }
};

}  // namespace wavefuse::core::cpu
