// Evaluates an Index over a strip: as a few linear pieces where it can, and otherwise point by point.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "ir/links.hpp"
#include "target/cpu/strips/blocks.hpp"
#include "target/cpu/strips/strip.hpp"

namespace wavefuse::core::cpu {

// What an index needs to know of its nest.
struct IndexContext {
  const Program& program;
  StripShape shape;
  std::vector<bool> varying;  // which values differ within a strip
};

struct Linear {
  std::int64_t first = 0;
  Strides strides;

  bool is_dense(const Block& block) const {
    return (block.columns == 1 || strides.column == 1) && (block.rows == 1 || strides.row == block.columns);
  }
};

// Those in which 0 <= first + step * column < count.
Range columns_within(std::int64_t first, std::int64_t step, std::int64_t count, const Block& block);

enum class Holds : std::uint8_t { nowhere, in_part, everywhere };

class StripIndex {
 public:
  StripIndex(const Index& index, const IndexContext& context);

  // Whether it bends too often to be taken in pieces.
  bool is_scattered() const { return scattered_; }
  // Its form over the whole strip, if that is linear.
  std::optional<Linear> whole(const Frame& frame, Block strip) const;
  // Whether it is from 0 up to but not including `count`. Where that is costly to find, it says in part.
  Holds lies_below(std::int64_t count, const Frame& frame, Block strip) const;
  void evaluate(const Frame& frame, Block strip, std::int64_t* out) const;

  // Calls visit(block, linear) for blocks that cover the strip. Not for a scattered index.
  template <class Visit>
  void for_each_piece(const Frame& frame, Block strip, Visit visit) const {
    Linear linear;
    int column = 0;
    for (Block block; column < strip.columns; column += block.columns) {
      block = {strip.rows, strip.columns - column, 0, column};
      if (!piece(frame, block, linear)) break;
      visit(block, linear);
    }
    for (int row = 0; column < strip.columns && row < strip.rows; ++row) {
      for (Block block{1, 0, row, column}; (block.first_column += block.columns) < strip.columns;) {
        block.columns = strip.columns - block.first_column;
        piece(frame, block, linear);
        visit(block, linear);
      }
    }
  }

 private:
  struct Bend;

  // Narrows the block to the columns over which the index is linear. Fails if its first column has a bend, which a
  // single row never has.
  bool piece(const Frame& frame, Block& block, Linear& linear) const;
  std::int64_t linear_part(const Frame& frame) const;

  std::int64_t constant_ = 0;
  Strides strides_;
  std::vector<std::pair<int, std::int64_t>> variables_;  // id and coefficient
  std::vector<Bend> bends_;
  bool scattered_ = false;
};

// A term that is not a variable.
struct StripIndex::Bend {
  Atom atom;
  std::int64_t coefficient = 1;
  std::optional<StripIndex> operand;
  // These two are for a value atom.
  void (*read_positions)(const Atom* atom, const std::byte* values, int count, std::int64_t* out) = nullptr;
  bool varying = false;

  bool piece(const Frame& frame, Block& block, Linear& linear) const;
  void evaluate(const Frame& frame, Block strip, std::int64_t* out) const;
};

// Tests that all of some guards hold.
class StripGuards {
 public:
  StripGuards(const std::vector<Guard>& guards, const IndexContext& context);
  // Fills the mask only when they hold in part.
  Holds test(const Frame& frame, Block strip, bool* mask) const;

 private:
  std::vector<std::pair<StripIndex, std::int64_t>> guards_;
};

}  // namespace wavefuse::core::cpu
