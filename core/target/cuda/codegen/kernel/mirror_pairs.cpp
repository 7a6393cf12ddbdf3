#include "target/cuda/codegen/kernel/mirror_pairs.hpp"

#include <algorithm>

#include "plan/program_builder.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t shortest_mirrored = 32;

// Whether the phase is the last to read the source, and reads it just at its own point and at the mirror image.
bool reads_mirrored(const Kernel& kernel, const Phase& phase, int axis, int source) {
  const Phase& earlier = kernel.phases[source];
  if (!std::holds_alternative<Transform>(earlier.work) || sizes_of(earlier.axes) != sizes_of(phase.axes) ||
      earlier.program[earlier.value].dtype != phase.program[phase.value].dtype)
    return false;
  const Indices own(phase.axes.begin(), phase.axes.end());
  Indices mirror = own;
  mirror[axis] = (Index(phase.axes[axis].extent) - own[axis]) % phase.axes[axis].extent;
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

// With `loop` in the place of the axis, which is at each of `points` in turn.
TileUpdate update_at(const Phase& phase, int axis, int source, Variable loop, const Indices& points) {
  TileUpdate update{source, phase.axes};
  update.axes[axis] = loop;
  ProgramBuilder builder;
  for (const Index& point : points) {
    const auto at_point = [&](const Index& index) { return substitute(index, phase.axes[axis], point); };
    update.stores.push_back({at_point(flatten(phase.axes)), builder.copy(phase.program, phase.value, at_point)});
  }
  update.program = builder.program();
  return update;
}

}  // namespace

std::multimap<int, TileUpdate> pair_mirror_images(Kernel& kernel) {
  std::multimap<int, TileUpdate> updates;
  for (int id = 1; id < std::ssize(kernel.phases); id++) {
    Phase& phase = kernel.phases[id];
    const auto* transform = std::get_if<Transform>(&phase.work);
    if (transform == nullptr || transform->axes.size() != 1) continue;
    const int axis = transform->axes.front();
    const auto [loop, length] = phase.axes[axis];
    int source = id - 1;
    while (source >= 0 && !reads_mirrored(kernel, phase, axis, source)) source--;
    if (source < 0 || length < shortest_mirrored) continue;

    const Variable half{loop, length / 2};
    updates.emplace(id, update_at(phase, axis, source, half, {Index(half) + 1, Index(length - 1) - half}));
    updates.emplace(id, update_at(phase, axis, source, {loop, 1}, {0}));
    // The rest of its program stays, since it says which tiles are still needed.
    const Instruction& value = phase.program[phase.value];
    phase.program.push_back({code::Read{source, {phase.axes.begin(), phase.axes.end()}}, value.dtype, value.stage});
    phase.value = static_cast<ValueId>(phase.program.size()) - 1;
  }
  return updates;
}

}  // namespace wavefuse::core
