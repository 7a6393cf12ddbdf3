#pragma once

#include "ir/rules.hpp"

namespace wavefuse::core::op {

// The part of a compaction that a device does. It takes `keep`, and values whose first axis is as long. It gives, as
// int64, how many places are kept and which, in order, and then those rows of each value. All but the first have room
// for every place, and are written only as far as that count.
struct Pack {
  static constexpr Traits traits{"pack", Role::step, Pieces::never};
  static constexpr std::string_view title = "compaction";

  void fields(auto /*visit*/) {}
  bool operator==(const Pack&) const = default;

  void infer(Site& site) const {
    Node& node = site.node;
    site.expect(site.arg(0).rank() == 1 && !is_complex(site.arg(0).dtype), "a real choice with one axis");
    node.dtype = DType::int64;
    node.shape = {1};
    node.axes = {plain_axis()};
    node.results = {{node.dtype, node.shape}, {DType::int64, site.arg(0).shape}};
    for (std::size_t i = 1; i < node.args.size(); ++i) {
      site.expect(site.same(site.arg(i).shape.at(0), site.arg(0).shape[0]), "arguments of one length");
      node.results.emplace_back(site.arg(i).dtype, site.arg(i).shape);
    }
  }

  void gradient(Backward& back) const { back.has_none("events"); }
};

}  // namespace wavefuse::core::op
