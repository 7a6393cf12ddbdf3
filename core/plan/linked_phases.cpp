#include "plan/linked_phases.hpp"

#include <algorithm>

namespace wavefuse::core {
namespace {

// The next reader's loop for each axis of `phase`, if it reads that phase only at its own point, and nothing else reads
// it.
std::optional<Variables> matching_loops(const Kernel& kernel, int phase) {
  const bool is_last = phase + 1 == std::ssize(kernel.phases);
  const Program& reader = is_last ? kernel.sink.program : kernel.phases[phase + 1].program;
  const Variables& axes = is_last ? kernel.sink.axes : kernel.phases[phase + 1].axes;
  const Variables& own = kernel.phases[phase].axes;
  int reads = 0;
  Variables loops;
  for_each_program(kernel, [&](const Program& program) {
    for (const Instruction& instruction : program) {
      const auto* read = instruction.as<code::Read>();
      if (read == nullptr || read->phase != phase || ++reads > 1 || &program != &reader) continue;
      for (std::size_t i = 0; i < own.size(); i++) {
        const auto matches = [&](Variable axis) {
          return axis.extent == own[i].extent && read->at[i] == axis &&
                 std::count(loops.begin(), loops.end(), axis) == 0;
        };
        const auto loop = std::find_if(axes.begin(), axes.end(), matches);
        if (own[i].extent == 1 || loop != axes.end()) loops.push_back(own[i].extent == 1 ? own[i] : *loop);
      }
    }
  });
  if (reads != 1 || loops.size() != own.size() || point_count(axes) != point_count(own)) return std::nullopt;
  return loops;
}

// The places among `loops` of the axes that a phase transforms, and its precision. Nothing for a reduction.
std::optional<std::pair<Axes, DType>> transform_of(const Phase& phase, const Variables& loops) {
  const auto* transform = std::get_if<Transform>(&phase.work);
  if (transform == nullptr) return std::nullopt;
  Axes axes;
  for (const int axis : transform->axes) {
    axes.push_back(static_cast<int>(std::find(loops.begin(), loops.end(), phase.axes[axis]) - loops.begin()));
  }
  std::sort(axes.begin(), axes.end());
  return std::pair(axes, phase.program[phase.value].dtype);
}

}  // namespace

LinkedPhases link_phases(const Kernel& kernel, int first) {
  const Phase& head = kernel.phases[first];
  LinkedPhases linked{first, 1, {head.axes}};
  for (int last = first;; last++, linked.count++) {
    const std::optional<Variables> matching = matching_loops(kernel, last);
    if (!matching) return linked;
    const Variables& own = kernel.phases[last].axes;
    Variables loops;
    for (const Variable loop : linked.loops.back()) {
      const auto position = std::find(own.begin(), own.end(), loop);
      loops.push_back(position == own.end() ? loop : (*matching)[position - own.begin()]);
    }
    const bool is_last = last + 1 == std::ssize(kernel.phases);
    if (!is_last && transform_of(kernel.phases[last + 1], loops) != transform_of(head, head.axes)) return linked;
    linked.loops.push_back(loops);
    if (is_last) return linked;
  }
}

}  // namespace wavefuse::core
