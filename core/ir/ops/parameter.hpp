#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// Stands for a region's input while the region is described among the graph's own nodes: see ir/regions/extract.hpp.
// No output may depend on one.
struct Parameter {
  static constexpr Traits traits{"parameter", Role::memory, Pieces::never};

  void fields(auto /*visit*/) {}
  bool operator==(const Parameter&) const { return false; }

  void infer(Site& site) const { site.expect(site.node.args.empty(), "no argument"); }
};

}  // namespace wavefuse::core::op
