// A select reads one of two values, and most strips lie wholly on one side of it. What only the other side needs is
// then left out.
#pragma once

#include <algorithm>
#include <vector>

#include "target/cpu/strips/nest.hpp"
#include "target/cpu/strips/strip_index.hpp"

namespace wavefuse::core::cpu {

class Gates {
 public:
  using Open = std::uint64_t;  // a bit for each gate
  static constexpr Open always = 1;

  Gates() = default;
  Gates(const Nest& nest, const IndexContext& context);

  // The bit of the gate behind which all uses of a value lie.
  Open gate_of(ValueId value) const { return always << gates_[value]; }
  Open open_in(const Frame& frame, Block strip) const;
  bool change_along_rows() const { return std::ranges::any_of(choices_, &Choice::by_columns); }
  // How many of the strip's columns come before the first at which a choice changes.
  int columns_alike(const Frame& frame, Block strip) const;

 private:
  // Choice i has the gates 2 i + 1, for its inside, and 2 i + 2.
  struct Choice {
    StripIndex index;
    std::int64_t count;
    int gate;  // that it lies behind itself
    bool by_columns;
  };

  std::vector<Choice> choices_;
  std::vector<int> gates_;  // by value
};

}  // namespace wavefuse::core::cpu
