#include "frontend/registry/oscillators.hpp"

#include <cmath>

namespace wavefuse::core {

void Oscillator::change(double step, std::int64_t start, std::int64_t position, std::int64_t first_needed) {
  constexpr std::size_t most_stretches = 16;
  const Stretch last = stretches.back();
  if (step != last.step) {
    start = std::max(start, last.start);
    const double phase = last.phase + std::remainder(static_cast<double>(start - last.start) * last.step, 1.0);
    if (start == last.start) stretches.pop_back();
    stretches.push_back({step, start, std::remainder(phase, 1.0), position});
  }
  while (stretches.size() > most_stretches || (stretches.size() > 1 && stretches[1].position <= first_needed)) {
    stretches.erase(stretches.begin());
  }
}

NodeId Oscillators::turns(Builder& builder, NodeId like, int axis, double step) {
  if (built == all.size()) all.emplace_back();
  Oscillator& oscillator = all[built++];
  if (oscillator.stretches.empty() || oscillator.stretches.back().step != step) oscillator.stretches = {{step}};
  oscillator.length = builder[like].shape[builder.axis_of(like, axis)];

  const NodeId index = builder.index(like, axis);
  const auto with = [&](int op, NodeId x, double number) { return builder.map(op, {x, builder.scalar(number)}); };
  std::optional<NodeId> turns;
  for (const Oscillator::Stretch& stretch : oscillator.stretches) {
    const auto start = static_cast<double>(stretch.start);
    NodeId own = with(WF_MAP_MULTIPLY, start == 0 ? index : with(WF_MAP_SUBTRACT, index, start), stretch.step);
    if (start != 0) own = with(WF_MAP_ADD, own, stretch.phase);
    turns = turns ? builder.map(WF_MAP_WHERE, {with(WF_MAP_LESS, index, start), *turns, own}) : own;
  }
  return turns.value();
}

}  // namespace wavefuse::core
