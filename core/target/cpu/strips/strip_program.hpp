// A nest's program and stores, compiled for strips of one shape.
#pragma once

#include <optional>
#include <vector>

#include "target/cpu/strips/gates.hpp"
#include "target/cpu/strips/operations.hpp"

namespace wavefuse::core::cpu {

class StripProgram {
 public:
  // `loops` are the variables that change between `prepare` and the next.
  StripProgram(const Nest& nest, const Variables& loops, const StripShape& shape);

  std::int64_t register_bytes() const { return register_bytes_; }
  std::size_t value_count() const { return value_count_; }

  // Computes the values that no loop changes.
  void prepare(Frame& frame, Block largest) const;
  void run(Frame& frame, Block strip) const;
  const Gates& gates() const { return gates_; }

 private:
  class Compiler;

  struct Action {
    Operation operation;
    ValueId value;
    std::int64_t place;  // in the registers
    bool uniform;        // it has one element
    Gates::Open gate = Gates::always;
  };
  struct Output {
    Writer writer;
    ValueId value;
  };
  // Where the last action may write its result directly.
  struct Shortcut {
    BufferId buffer;
    StripIndex offset;
    std::int64_t element_bytes;
    // If that action only loads, its values go from memory to memory, at any strides.
    struct Source {
      BufferId buffer;
      StripIndex offset;
      MoveLoop copy;
    };
    std::optional<Source> source;

    bool copy(const Frame& frame, Block strip, const Linear& to) const;
  };

  static void perform(const Action& action, Frame& frame, Block strip);

  std::vector<Action> invariant_;
  std::vector<Action> each_strip_;
  std::optional<StripGuards> guards_;
  Gates gates_;
  std::vector<Output> outputs_;
  std::optional<Shortcut> shortcut_;
  std::int64_t register_bytes_ = 0;
  std::size_t value_count_ = 0;
};

}  // namespace wavefuse::core::cpu
