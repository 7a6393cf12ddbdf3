#include "plan/program_builder.hpp"

#include <bit>

#include "ir/functions.hpp"

namespace wavefuse::core {

ProgramBuilder::Key ProgramBuilder::key_of(const Instruction& instruction) {
  using Numbers = std::vector<std::int64_t>;
  Numbers numbers = std::visit(Overloaded{[](const code::Scalar& scalar) {
                                            return Numbers{std::bit_cast<std::int64_t>(scalar.value.real()),
                                                           std::bit_cast<std::int64_t>(scalar.value.imag())};
                                          },
                                          [](const code::Position&) { return Numbers{}; },
                                          [](const code::Load& load) { return Numbers{load.buffer}; },
                                          [](const code::Read& read) { return Numbers{read.phase}; },
                                          [](const code::Twiddle& twiddle) { return Numbers{twiddle.n}; },
                                          [](const code::Select& select) {
                                            return Numbers{select.count, select.inside, select.outside};
                                          },
                                          [](const code::Apply& apply) {
                                            Numbers all(apply.args.begin(), apply.args.end());
                                            all.push_back(static_cast<int>(apply.op));
                                            return all;
                                          }},
                               instruction.code);
  Indices indices;
  for_each_index(instruction, [&](const Index& index) { indices.push_back(index); });
  return {instruction.code.index(), instruction.dtype, std::move(numbers), std::move(indices)};
}

ValueId ProgramBuilder::add(Instruction instruction) {
  if (const auto* apply = instruction.as<code::Apply>(); apply != nullptr && apply->op == ScalarOp::multiply) {
    const auto* factor = program_[apply->args[1]].as<code::Scalar>();
    if (factor != nullptr && factor->value == 1.0) return apply->args[0];
  }
  const auto [entry, is_new] = known_.emplace(key_of(instruction), static_cast<ValueId>(program_.size()));
  if (is_new) program_.push_back(std::move(instruction));
  return entry->second;
}

ValueId ProgramBuilder::copy(const Program& from, ValueId value, const std::function<Index(const Index&)>& change,
                             const std::function<ValueId(Instruction)>& read) {
  std::map<ValueId, ValueId> copies;
  const std::function<ValueId(ValueId)> copy_one = [&](ValueId id) {
    if (const auto done = copies.find(id); done != copies.end()) return done->second;
    Instruction instruction = from[id];
    for_each_index(instruction, std::function<void(Index&)>([&](Index& index) {
                     index = substitute(change(index), [&](Atom atom) {
                       if (atom.kind == Atom::Kind::value) atom.id = copy_one(atom.id);
                       return Index(Term{atom});
                     });
                   }));
    if (auto* select = std::get_if<code::Select>(&instruction.code)) {
      if (const auto inside = lies_within(select->index, select->count)) {
        return copies[id] = copy_one(*inside ? select->inside : select->outside);
      }
      select->inside = copy_one(select->inside);
      select->outside = copy_one(select->outside);
    }
    if (auto* apply = std::get_if<code::Apply>(&instruction.code)) {
      for (ValueId& arg : apply->args) arg = copy_one(arg);
    }
    if (read && instruction.as<code::Read>() != nullptr) return copies[id] = read(std::move(instruction));
    return copies[id] = add(std::move(instruction));
  };
  return copy_one(value);
}

}  // namespace wavefuse::core
