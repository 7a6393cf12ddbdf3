#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Its argument, written to memory. Only passes add it.
struct Materialize {
  static constexpr Traits traits{"materialize", Role::store, Pieces::never};
  enum class Copy : std::uint8_t {
    if_computed,  // not if it only moves or casts what is in memory
    if_needed,    // not if it lies densely in memory already
    always
  };
  std::string reason;
  Copy copy = Copy::if_needed;
  std::int64_t pitch = 0;  // elements from one row to the next, if not dense
  int state_slot = -1;     // the input whose memory it replaces, if any

  void fields(auto visit) {
    visit("reason", reason);
    if (pitch != 0) visit("pitch", pitch);
    if (state_slot >= 0) visit("state_slot", state_slot);
  }
  bool operator==(const Materialize&) const = default;

  void infer(Site& site) const { site.take_type(site.arg(0)); }

  void gradient(Backward& back) const { back.give(0, back.gradient()); }
  ValueId element(Elements& elements, const NodeView& /*view*/, const Indices& at) const {
    return elements.argument(0, at);
  }
};

}  // namespace wavefuse::core::op
