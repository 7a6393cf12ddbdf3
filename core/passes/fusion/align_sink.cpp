#include <algorithm>

#include "passes/passes.hpp"
#include "plan/program_builder.hpp"

namespace wavefuse::core {
namespace {

// Replaces a loop of the sink by each of `values` in turn.
void replace_loop(Sink& sink, Variable loop, const Indices& values) {
  ProgramBuilder builder;
  std::vector<Store> stores;
  for (const Store& store : sink.stores) {
    for (const Index& value : values) {
      const auto change = [&](const Index& index) { return substitute(index, loop, value); };
      stores.push_back({change(store.offset), builder.copy(sink.program, store.value, change)});
    }
  }
  for (Guard& guard : sink.guards) guard.index = substitute(guard.index, loop, values.front());
  sink.program = builder.program();
  sink.stores = std::move(stores);
  std::erase(sink.axes, loop);
}

// The one place at which the sink reads a phase, if there is just one.
std::optional<Indices> sole_read(const Sink& sink, int phase) {
  std::optional<Indices> at;
  for (const Instruction& instruction : sink.program) {
    const auto* read = instruction.as<code::Read>();
    if (read == nullptr || read->phase != phase) continue;
    if (at) return std::nullopt;
    at = read->at;
  }
  return at;
}

}  // namespace

void align_sink(Kernel& kernel) {
  if (kernel.phases.empty() || !std::holds_alternative<Transform>(kernel.phases.back().work)) return;
  Sink& sink = kernel.sink;
  const std::optional<Indices> at = sole_read(sink, static_cast<int>(kernel.phases.size()) - 1);
  if (!at) return;

  for (const Variable loop : Variables(sink.axes)) {
    const auto uses = [&](const Index& index) { return depends_on(index, loop); };
    const auto axis = std::find_if(at->begin(), at->end(), uses);
    // The two halves of a complex result, as a real inverse leaves them, are two stores from one thread.
    if (axis == at->end()) {
      const auto guards = [&](const Guard& guard) { return uses(guard.index); };
      if (loop.extent == 2 && std::none_of(sink.guards.begin(), sink.guards.end(), guards))
        replace_loop(sink, loop, {0, 1});
      continue;
    }
    // A shift or a crop moves from the read to the store.
    const Variable own = kernel.phases.back().axes[axis - at->begin()];
    if (std::count_if(at->begin(), at->end(), uses) != 1 || loop == own) continue;
    const std::int64_t shift = substitute(*axis, loop, 0).constant();
    const bool cropped = *axis == Index(loop) + shift && 2 * loop.extent >= own.extent;
    const bool rolled = !cropped && loop.extent == own.extent && *axis == (Index(loop) + shift) % own.extent;
    if (!cropped && !rolled) continue;
    const Index position = rolled ? (Index(own) - shift) % own.extent : Index(own) - shift;
    replace_loop(sink, loop, {position});
    sink.axes.push_back(own);
    if (loop.extent != own.extent) sink.guards.push_back({position, loop.extent});
  }
}

}  // namespace wavefuse::core
