#include "plan/kernel.hpp"

#include <algorithm>

namespace wavefuse::core {
namespace {

template <class AnyInstruction, class Visit>
void visit_indices(AnyInstruction& instruction, const Visit& visit) {
  if (auto* position = std::get_if<code::Position>(&instruction.code)) visit(position->index);
  if (auto* load = std::get_if<code::Load>(&instruction.code)) visit(load->offset);
  if (auto* select = std::get_if<code::Select>(&instruction.code)) visit(select->index);
  if (auto* read = std::get_if<code::Read>(&instruction.code)) std::for_each(read->at.begin(), read->at.end(), visit);
  if (auto* twiddle = std::get_if<code::Twiddle>(&instruction.code)) {
    visit(twiddle->row);
    visit(twiddle->column);
  }
}

}  // namespace

void for_each_index(const Instruction& instruction, const std::function<void(const Index&)>& visit) {
  visit_indices(instruction, visit);
}

void for_each_index(Instruction& instruction, const std::function<void(Index&)>& visit) {
  visit_indices(instruction, visit);
}

void for_each_program(const Kernel& kernel, const std::function<void(const Program&)>& visit) {
  for (const Phase& phase : kernel.phases) visit(phase.program);
  visit(kernel.sink.program);
}

bool has_transform(const Kernel& kernel) {
  return std::any_of(kernel.phases.begin(), kernel.phases.end(),
                     [](const Phase& phase) { return std::holds_alternative<Transform>(phase.work); });
}

}  // namespace wavefuse::core
