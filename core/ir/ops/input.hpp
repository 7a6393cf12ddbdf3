#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// The caller's array. Whoever cuts a graph supplies its pieces.
struct Input {
  static constexpr Traits traits{"input", Role::memory, Pieces::never};
  int slot;
  Sizes strides;       // in elements, and may be zero or negative; empty for dense C order
  bool tiled = false;  // in the graph of one cache tile: each tile has rows of its own

  void fields(auto visit) {
    visit("slot", slot);
    if (!strides.empty()) visit("strides", strides);
    if (tiled) visit("tiled", tiled);
  }
  bool operator==(const Input&) const = default;

  void infer(Site& site) const {
    site.expect(site.node.args.empty(), "no argument");
    site.expect(strides.empty() || std::ssize(strides) == site.node.rank(), "a stride for each axis");
  }
};

}  // namespace wavefuse::core::op
