// Finds what can be done with events while the sweep that finds them is still under way.
#include "passes/split/plan_sweeps.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t most_events_in_a_step = 1 << 20;

}  // namespace

void add_followers(PlannedSweep& planned, Workload& rest, const SplitOptions& options) {
  if (rest.junctions.empty()) return;
  const std::set<int> pending = rest.pending;
  std::set<int> taps;
  // A sweep's inputs go by in pieces, and its other products are there only at its end.
  const auto note = [&](const Sweep& sweep) {
    for (int slot = 0; slot < std::ssize(sweep.graph.inputs); ++slot) {
      if (sweep.flows[sweep.graph.inputs[slot]].streams()) rest.pending.insert(slot);
    }
    for (const Product& product : sweep.products) {
      if (product.kind != Product::Kind::output) (product.is_tap() ? taps : rest.pending).insert(product.slot);
    }
  };
  note(planned.sweep);

  // A junction comes after those that it depends on, unless a later value joined its compaction.
  std::map<Symbol, std::vector<int>> flowing;
  for (int index = 0; index < std::ssize(rest.junctions); ++index) {
    const Junction junction = rest.junctions[index];
    if (!taps.contains(tap_slot(index, 0)) || !taps.contains(tap_slot(index, junction.tap_count() - 1))) continue;
    std::vector<int>& slots = flowing[junction.symbol];
    for (const int slot : junction.all_slots()) slots.push_back(slot);
    Split split = split_events(rest, slots);
    if (split.sweep.products.empty()) continue;
    SplitOptions own = options;
    own.chunk = 0;
    Schedule sized = plan_sweep(std::move(split.sweep), own, most_events_in_a_step);
    if (sized.shortage) continue;
    rest = std::move(split.rest);
    PlannedSweep& follower = planned.followers.emplace_back(std::move(sized.sweeps.front()));
    follower.lanes = 1;
    note(follower.sweep);
  }
  rest.pending = pending;

  const std::vector<bool> used = inputs_used(rest.graph);
  for (const auto& each : flowing) {
    std::ranges::copy_if(each.second, std::back_inserter(planned.passing), [&](int slot) { return !used[slot]; });
  }
}

}  // namespace wavefuse::core
