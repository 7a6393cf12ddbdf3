#include "target/cpu/lower_program.hpp"

#include <utility>

namespace wavefuse::core::cpu {

ValueId append(Program& program, Instruction instruction) {
  program.push_back(std::move(instruction));
  return static_cast<ValueId>(program.size()) - 1;
}

ValueId append_cast(Program& program, ValueId value, DType dtype) {
  if (program[value].dtype == dtype) return value;
  return append(program, {code::Apply{ScalarOp::cast, {value}}, dtype});
}

Nest lower_program(Nest nest, bool guarded, const std::vector<Buffer>& buffers,
                   const std::function<InSlot(const code::Read&)>& find) {
  std::vector<ValueId> renamed;
  const auto rename = [&](Index& index) {
    index = substitute(index, [&](Atom atom) {
      if (atom.kind == Atom::Kind::value) atom.id = renamed[atom.id];
      return Index(Term{atom});
    });
  };
  const auto within = [&](const Index& offset, std::int64_t count) {
    return guarded ? clamp(offset, 0, count - 1) : offset;
  };
  for (Instruction instruction : std::exchange(nest.program, {})) {
    const DType dtype = instruction.dtype;
    for_each_index(instruction, rename);
    if (auto* apply = std::get_if<code::Apply>(&instruction.code)) {
      for (ValueId& arg : apply->args) arg = renamed[arg];
    } else if (auto* select = std::get_if<code::Select>(&instruction.code)) {
      select->inside = renamed[select->inside];
      select->outside = renamed[select->outside];
    } else if (auto* load = std::get_if<code::Load>(&instruction.code)) {
      load->offset = within(load->offset, buffers[load->buffer].count);
    } else if (const auto* read = instruction.as<code::Read>()) {
      const InSlot place = find(*read);
      instruction = {code::Load{place.slot, within(place.offset, place.count)}, place.dtype};
    }
    renamed.push_back(append_cast(nest.program, append(nest.program, std::move(instruction)), dtype));
  }
  for (Guard& guard : nest.guards) rename(guard.index);
  for (Store& store : nest.stores) {
    rename(store.offset);
    store.value = renamed[store.value];
  }
  return nest;
}

}  // namespace wavefuse::core::cpu
