// Padding reads at a clamped index and then discards what lies outside. A GPU can skip such a load, and then needs no
// clamp, so that neighbouring elements lie a constant apart again.
#pragma once

#include <map>

#include "plan/kernel.hpp"

namespace wavefuse::core {

struct GuardedLoad {
  BufferId buffer;
  Index offset;
  std::vector<Guard> guards;  // unless all hold, the offset may be out of bounds and the value is not used
};

// For each instruction, whether one of the results depends on it.
std::vector<bool> find_needed(const Program& program, const std::vector<ValueId>& results);
// Each load that one of the results depends on.
std::map<ValueId, GuardedLoad> guard_loads(const Program& program, const std::vector<ValueId>& results);
// Whether the guards of an element and of the next one in memory always agree.
bool are_guarded_alike(const GuardedLoad& first, const GuardedLoad& second);
bool is_even(const Index& index);

}  // namespace wavefuse::core
