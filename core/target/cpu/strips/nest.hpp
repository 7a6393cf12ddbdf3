// A loop nest over one tile: the one form that a kernel's phases and sink are lowered to.
#pragma once

#include <optional>
#include <vector>

#include "plan/kernel.hpp"

namespace wavefuse::core::cpu {

// Negative buffer numbers name the slots of a thread's scratch memory.
constexpr BufferId slot_buffer(int slot) { return -1 - slot; }
constexpr int slot_of(BufferId buffer) { return -1 - buffer; }

// A batch variable, as `number * step.extent + step`. The last tile along it may be short.
struct TiledVariable {
  Variable number;
  Variable step;
  std::int64_t extent = 1;
};
using Tiling = std::vector<TiledVariable>;

// Its program has no Read, and its loads are in bounds even where a guard fails.
struct Nest {
  Variables axes;  // inside the tiling's steps
  std::vector<Guard> guards;
  Program program;
  BufferId buffer = 0;
  std::vector<Store> stores;
  std::optional<ReduceOp> fold;  // stores are combined with double-precision totals; there are no guards then
  bool streams = false;          // its result is too large to stay in any cache
  bool serial = true;            // whether it loops over the last tiled variable's step
};

std::vector<Index*> indices_of(Nest& nest);

// The greatest length, up to `most`, at which cutting the variable in two makes a quotient or remainder linear, or 1.
std::int64_t useful_cut(const std::vector<Index*>& indices, Variable variable, std::int64_t most);

// Splits and joins the variables so that the indices, which it rewrites, are linear in long loops where they can be.
// New variables take their numbers from `next_id`.
void simplify_loops(Variables& variables, const std::vector<Index*>& indices, int& next_id);

// If the last axis picks one of two real neighbours, stores both at once, as a complex value.
void store_in_pairs(Nest& nest);

// How many steps of the variable the index typically takes between two bends. It is infinite for a linear one.
double linear_run(const Index& index, Variable variable, const std::vector<bool>& varying_values);

// Which instructions' values depend on any of the variables.
std::vector<bool> values_varying_with(const Program& program, const Variables& variables);
// The instructions whose values this one reads, through indices too.
std::vector<ValueId> operands_of(const Instruction& instruction);

}  // namespace wavefuse::core::cpu
