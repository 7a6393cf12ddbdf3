#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// What the last run left in an input's slot: see Carry. In a run that starts afresh, its argument is the first value.
struct State {
  static constexpr Traits traits{"state", Role::memory, Pieces::never};
  int slot;

  void fields(auto visit) { visit("slot", slot); }
  bool operator==(const State&) const = default;

  void infer(Site& site) const {
    if (!site.node.args.empty()) site.take_type(site.arg(0));
    site.node.weak = false;
  }
};

}  // namespace wavefuse::core::op
