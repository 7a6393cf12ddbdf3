#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Rejects a `keep` that cannot choose among the places of the last axis of `values`.
inline void check_keep(const Site& site, const Node& keep, const Node& values) {
  if (keep.rank() == 1 && !is_complex(keep.dtype) && values.rank() > 0 && site.same(keep.shape[0], values.shape.back()))
    return;
  reject(fmt::format("{} cannot choose among the places of {}", describe(keep), describe(values)),
         "it needs one real value for each place of the last axis");
}

// Takes `keep` and values, and gives the places of their last axis where that is not zero. It becomes a junction: see
// passes/workload.hpp.
struct Compact {
  static constexpr Traits traits{"compact", Role::planned, Pieces::never};
  static constexpr std::string_view title = "compaction";
  Symbol symbol;

  void fields(auto visit) { visit("symbol", symbol); }
  bool operator==(const Compact&) const = default;

  void infer(Site& site) const {
    check_keep(site, site.arg(0), site.arg(1));
    site.take_type(site.arg(1));
    site.node.shape.back() = Extent::open(symbol);
    site.node.axes.back() = plain_axis();
    site.node.weak = false;
  }

  void gradient(Backward& back) const { back.has_none("events"); }
};

}  // namespace wavefuse::core::op
