// Turns a program of a kernel or a fused step into a nest.
#pragma once

#include <functional>

#include "plan/plan.hpp"
#include "target/cpu/strips/nest.hpp"

namespace wavefuse::core::cpu {

// Where a Read finds its value.
struct InSlot {
  BufferId slot;
  DType dtype;  // totals are kept in double precision, whatever reads them
  Index offset;
  std::int64_t count;  // of the slot's elements
};

ValueId append(Program& program, Instruction instruction);
ValueId append_cast(Program& program, ValueId value, DType dtype);

// Makes loads of the nest's reads, which may renumber its values. If a guard can fail, all loads are kept in bounds.
Nest lower_program(Nest nest, bool guarded, const std::vector<Buffer>& buffers,
                   const std::function<InSlot(const code::Read&)>& find);

}  // namespace wavefuse::core::cpu
