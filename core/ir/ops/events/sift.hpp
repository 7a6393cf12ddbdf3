#pragma once

#include "ir/ops/events/compact.hpp"
#include "wavefuse/abi/events.h"

namespace wavefuse::core {

// A plugin's sieve. `library` keeps it loaded.
struct Sieve {
  wf_sieve table;
  std::vector<double> settings;
  std::shared_ptr<const void> library;

  bool operator==(const Sieve& other) const { return table.take == other.table.take && settings == other.settings; }
};

namespace op {

// Takes `keep` and real values, all with one axis, and gives the events that a sieve makes of those that are kept. It
// becomes a junction: see passes/workload.hpp.
struct Sift {
  static constexpr Traits traits{"sift", Role::planned, Pieces::never};
  static constexpr std::string_view title = "sieve";
  Symbol symbol;
  Sieve sieve;

  void fields(auto visit) {
    visit("symbol", symbol);
    visit("settings", sieve.settings);
  }
  bool operator==(const Sift&) const = default;

  void infer(Site& site) const {
    for (const NodeId id : site.node.args) {
      const Node& values = site.graph[id];
      check_keep(site, site.arg(0), values);
      if (values.rank() != 1 || is_complex(values.dtype))
        reject(fmt::format("a sieve takes real values with one axis, not {}", describe(values)));
    }
    site.node.dtype = DType::float64;
    site.node.shape = {sieve.table.width, Extent::open(symbol)};
    site.node.axes.assign(2, plain_axis());
  }

  void gradient(Backward& back) const { back.has_none("events"); }
};

}  // namespace op
}  // namespace wavefuse::core
