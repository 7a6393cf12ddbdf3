#include <algorithm>

#include "target/cuda/codegen/program_writer.hpp"

namespace wavefuse::core {
namespace {

// Whether any step of computing it could pass 31 bits.
bool is_wide(const Index& index) {
  const auto nests_wide = [](const Term& term) { return term.atom.operand && is_wide(*term.atom.operand); };
  return index.reach() >= 0x1p31 || std::ranges::any_of(index.terms(), nests_wide);
}

// Whether the term is made only of these counters, so that nothing in it changes with the batch.
bool uses_only(const Term& term, int first_counter, int last_counter) {
  bool only = true;
  for_each_atom(Index(term), [&](const Atom& atom) {
    if (!atom.operand)
      only = only && atom.kind == Atom::Kind::variable && atom.id >= first_counter && atom.id <= last_counter;
  });
  return only;
}

}  // namespace

Index register_part(const Index& index) {
  Index part;
  for (const Term& term : index.terms()) {
    if (uses_only(term, register_counter, register_counter)) part = part + Index(term);
  }
  return part;
}

std::string ProgramWriter::text(const Atom& atom, bool wide) {
  const auto typed = [&](const std::string& value) { return fmt::format("{}({})", wide ? "i64" : "int", value); };
  if (atom.kind == Atom::Kind::variable) {
    const std::string name =
        atom.id >= item_counter ? std::string(1, "wkm"[atom.id - item_counter]) : fmt::format("i{}", atom.id);
    return wide || wide_loops_ ? typed(name) : name;
  }
  if (atom.kind == Atom::Kind::value)
    return typed(fmt::format("look_up(x{}, {})", atom.id, source_.integer(atom.high, true)));

  const bool wide_operand = is_wide(*atom.operand);
  const std::string operand = text(*atom.operand, wide_operand);
  if (atom.kind == Atom::Kind::clamp) {
    const std::string low = source_.integer(atom.low, wide_operand);
    const std::string clamped =
        fmt::format("clamp({}, {}, {})", operand, low, source_.integer(atom.high, wide_operand));
    return wide == wide_operand ? clamped : typed(clamped);
  }
  return typed(fmt::format("{}({}) {} {}", wide_operand ? "size_t" : "unsigned", operand,
                           atom.kind == Atom::Kind::quotient ? '/' : '%', atom.divisor));
}

std::string ProgramWriter::text(const Index& index, bool wide) {
  std::string sum;
  for (const Term& term : index.terms()) {
    sum += (sum.empty() ? "" : " + ") + text(term.atom, wide);
    if (term.coefficient == 1) continue;
    const bool fixed = uses_only(term, item_counter, register_counter);
    sum += " * " + (fixed ? std::to_string(term.coefficient) : source_.integer(term.coefficient, wide));
  }
  if (sum.empty()) return source_.integer(index.constant(), wide);
  return index.constant() == 0 ? sum : sum + " + " + source_.integer(index.constant(), wide);
}

std::string ProgramWriter::text(const Index& index) { return text(index, is_wide(index)); }

// What differs between a thread's registers is added last, so that it becomes each instruction's own constant.
std::string ProgramWriter::address(const std::string& base, const Index& offset) {
  const Index varying = register_part(offset);
  const std::string common = text(offset - varying);
  return varying.is_constant() ? fmt::format("({} + ({}))", base, common)
                               : fmt::format("({} + ({}) + ({}))", base, common, text(varying));
}

std::string ProgramWriter::within(const Index& index, std::int64_t count) {
  const bool wide = is_wide(index) || is_wide(count);
  const std::string value = text(index, wide);
  std::string test =
      fmt::format("{0}({1}) < {0}({2})", wide ? "size_t" : "unsigned", value, source_.integer(count, wide));
  // The count is a parameter. A literal bound lets the compiler drop the work of registers that lie wholly beyond it.
  const Index varying = register_part(index);
  if (varying.terms().size() != 1 || varying.terms()[0].coefficient < 0) return test;
  const auto& [atom, step] = varying.terms()[0];
  const std::int64_t room = count - (index - varying).low();
  if (room <= 0 || ceil_div(room, step) > atom.high) return test;
  return fmt::format("({} < {} && {})", text(atom, false), ceil_div(room, step), test);
}

}  // namespace wavefuse::core
