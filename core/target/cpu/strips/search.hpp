// A search ranks each value with its place, and keeps the largest rank. Places rise along a row, so only the row's
// first largest value can win, and the others need no rank.
#pragma once

#include <optional>

#include "target/cpu/strips/strip_program.hpp"

namespace wavefuse::core::cpu {

class Search {
 public:
  // None unless the nest searches along the rows of such strips, and they are long enough to gain.
  static std::optional<Search> of(const Nest& nest, const Variables& loops, const StripShape& shape);

  // Runs the nest's whole program at the point of each row that may win.
  void run(const StripProgram& whole, Frame& frame, Block strip) const;
  std::int64_t register_bytes() const { return values_.register_bytes(); }
  std::size_t value_count() const { return values_.value_count(); }

 private:
  Search(const Nest& values, const Variables& loops, const StripShape& shape);

  StripShape shape_;
  StripProgram values_;
  std::size_t searched_;
  MoveLoop largest_;
  int (*find_)(const float* row, int count, float value);
};

}  // namespace wavefuse::core::cpu
