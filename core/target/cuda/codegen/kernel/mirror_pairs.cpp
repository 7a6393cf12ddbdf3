#include "target/cuda/codegen/kernel/mirror_pairs.hpp"

#include <algorithm>

#include "plan/program_builder.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t shortest_mirrored = 32;

// Whether the phase is the last to read the source, and reads it just at its own point and at the mirror image.
bool reads_mirrored(const Kernel& kernel, const Phase& phase, const Indices& mirror, int source) {
  const Phase& earlier = kernel.phases[source];
  if (!std::holds_alternative<Transform>(earlier.work) || sizes_of(earlier.axes) != sizes_of(phase.axes) ||
      earlier.program[earlier.value].dtype != phase.program[phase.value].dtype)
    return false;
  const Indices own(phase.axes.begin(), phase.axes.end());
  bool reached = false;
  bool mirrors = false;
  bool strays = false;
  for_each_program(kernel, [&](const Program& program) {
    const bool is_own = &program == &phase.program;
    reached = reached || is_own;
    for (const Instruction& instruction : program) {
      const auto* read = instruction.as<code::Read>();
      if (!reached || read == nullptr || read->phase != source) continue;
      mirrors = mirrors || read->at == mirror;
      strays = strays || !is_own || (read->at != own && read->at != mirror);
    }
  });
  return mirrors && !strays;
}

// With `loop` in the place of the axis, and the phase at each of `points` in turn.
TileUpdate update_at(const Phase& phase, int axis, int source, Variable loop, const std::vector<Indices>& points) {
  TileUpdate update{source, phase.axes};
  update.axes[axis] = loop;
  ProgramBuilder builder;
  for (const Indices& point : points) {
    std::map<int, Index> values;
    for (std::size_t i = 0; i < point.size(); i++) values[phase.axes[i].id] = point[i];
    const auto at_point = [&](const Index& index) { return bound(index, values); };
    update.stores.push_back({at_point(flatten(phase.axes)), builder.copy(phase.program, phase.value, at_point)});
  }
  update.program = builder.program();
  return update;
}

// None if the phase does not read the source so.
std::vector<TileUpdate> updates_from(const Kernel& kernel, const Phase& phase, int axis, int source) {
  const auto [loop, length] = phase.axes[axis];
  const Indices own(phase.axes.begin(), phase.axes.end());
  const auto with = [](Indices point, int changed, const Index& index) {
    point[changed] = index;
    return point;
  };
  if (reads_mirrored(kernel, phase, with(own, axis, (Index(length) - own[axis]) % length), source)) {
    const Variable half{loop, length / 2};
    return {update_at(phase, axis, source, half,
                      {with(own, axis, Index(half) + 1), with(own, axis, Index(length - 1) - half)}),
            update_at(phase, axis, source, {loop, 1}, {with(own, axis, 0)})};
  }
  // A long transform comes in pairs of rows: see passes/lowering/real_folding.cpp.
  const int pair = axis - 1;
  if (pair < 0 || phase.axes[pair].extent != 2) return {};
  const Indices turned = with(own, axis, Index(length - 1) - own[axis]);
  if (!reads_mirrored(kernel, phase, with(turned, pair, Index(1) - own[pair]), source)) return {};
  return {update_at(phase, pair, source, {phase.axes[pair].id, 1}, {with(own, pair, 0), with(turned, pair, 1)})};
}

}  // namespace

std::multimap<int, TileUpdate> pair_mirror_images(Kernel& kernel) {
  std::multimap<int, TileUpdate> updates;
  for (int id = 1; id < std::ssize(kernel.phases); id++) {
    Phase& phase = kernel.phases[id];
    const auto* transform = std::get_if<Transform>(&phase.work);
    if (transform == nullptr || transform->axes.size() != 1) continue;
    const int axis = transform->axes.front();
    if (phase.axes[axis].extent < shortest_mirrored) continue;
    std::vector<TileUpdate> own;
    int source = id;
    while (own.empty() && source > 0) own = updates_from(kernel, phase, axis, --source);
    if (own.empty()) continue;
    for (TileUpdate& update : own) updates.emplace(id, std::move(update));
    // The rest of its program stays, since it says which tiles are still needed.
    const Instruction& value = phase.program[phase.value];
    phase.program.push_back({code::Read{source, {phase.axes.begin(), phase.axes.end()}}, value.dtype, value.stage});
    phase.value = static_cast<ValueId>(phase.program.size()) - 1;
  }
  return updates;
}

}  // namespace wavefuse::core
