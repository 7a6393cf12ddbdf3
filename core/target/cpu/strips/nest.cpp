#include "target/cpu/strips/nest.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ir/functions.hpp"
#include "plan/program_builder.hpp"

namespace wavefuse::core::cpu {
namespace {

int count_bends(const Index& index) {
  int count = 0;
  for_each_atom(index, [&](const Atom& atom) { count += atom.operand ? 1 : 0; });
  return count;
}

bool split(Variables& variables, std::size_t at, const std::vector<Index*>& indices, int& next_id) {
  const Variable whole = variables[at];
  const std::int64_t cut = useful_cut(indices, whole, whole.extent);
  if (cut < 2) return false;
  const Variable outer{next_id++, whole.extent / cut};
  const Variable inner{next_id++, cut};
  for (Index* index : indices) *index = substitute(*index, whole, Index(outer) * cut + inner);
  variables[at] = inner;
  variables.insert(variables.begin() + static_cast<std::ptrdiff_t>(at), outer);
  return true;
}

// Joins a variable to the one before it, if every index uses the two only as one number.
bool join(Variables& variables, std::size_t at, const std::vector<Index*>& indices, int& next_id) {
  const Variable outer = variables[at - 1];
  const Variable inner = variables[at];
  const Variable both{next_id, outer.extent * inner.extent};
  const auto in_both = [&](const Atom& atom) {
    if (atom.kind == Atom::Kind::variable && atom.id == outer.id) return Index(both) / inner.extent;
    if (atom.kind == Atom::Kind::variable && atom.id == inner.id) return Index(both) % inner.extent;
    return Index(Term{atom});
  };
  Indices joined;
  for (const Index* index : indices) {
    joined.push_back(substitute(*index, in_both));
    if (count_bends(joined.back()) > count_bends(*index)) return false;
  }
  for (std::size_t i = 0; i < indices.size(); ++i) *indices[i] = joined[i];
  ++next_id;
  variables[at - 1] = both;
  variables.erase(variables.begin() + static_cast<std::ptrdiff_t>(at));
  return true;
}

}  // namespace

std::vector<Index*> indices_of(Nest& nest) {
  std::vector<Index*> indices;
  for (Instruction& instruction : nest.program)
    for_each_index(instruction, [&](Index& index) { indices.push_back(&index); });
  for (Guard& guard : nest.guards) indices.push_back(&guard.index);
  for (Store& store : nest.stores) indices.push_back(&store.offset);
  return indices;
}

std::int64_t useful_cut(const std::vector<Index*>& indices, Variable variable, std::int64_t most) {
  std::int64_t cut = 1;
  for (const Index* index : indices) {
    for_each_atom(*index, [&](const Atom& atom) {
      if (atom.kind != Atom::Kind::quotient && atom.kind != Atom::Kind::remainder) return;
      if (atom.divisor <= most && atom.divisor < variable.extent && variable.extent % atom.divisor == 0 &&
          *atom.operand == Index(variable)) {
        cut = std::max(cut, atom.divisor);
      }
    });
  }
  return cut;
}

void simplify_loops(Variables& variables, const std::vector<Index*>& indices, int& next_id) {
  std::erase_if(variables, [](Variable variable) { return variable.extent == 1; });
  for (std::size_t at = 0; at < variables.size();) {
    if (!split(variables, at, indices, next_id)) ++at;
  }
  for (std::size_t at = 1; at < variables.size();) {
    if (!join(variables, at, indices, next_id)) ++at;
  }
}

void store_in_pairs(Nest& nest) {
  if (nest.fold || nest.axes.empty() || nest.axes.back().extent != 2 || nest.stores.size() != 1) return;
  const Variable side = nest.axes.back();
  const auto [offset, value] = nest.stores.front();
  const DType dtype = nest.program[value].dtype;
  const Index first = substitute(offset, side, 0);
  const auto tells_apart = [&](const Guard& guard) { return depends_on(guard.index, side) || !is_static(guard.index); };
  if (is_complex(dtype) || is_integer(dtype) || offset != first + side || first % 2 != Index(0) || !is_static(first) ||
      std::ranges::any_of(nest.guards, tells_apart)) {
    return;
  }
  ProgramBuilder builder;
  std::vector<ValueId> parts;
  for (const int which : {0, 1})
    parts.push_back(
        builder.copy(nest.program, value, [&](const Index& index) { return substitute(index, side, which); }));
  nest.stores = {{first / 2, builder.add({code::Apply{ScalarOp::complex, parts}, complex_type(dtype)})}};
  nest.program = builder.program();
  nest.axes.pop_back();
}

double linear_run(const Index& index, Variable variable, const std::vector<bool>& varying_values) {
  double run = std::numeric_limits<double>::infinity();
  for_each_atom(index, [&](const Atom& atom) {
    if (atom.kind == Atom::Kind::value && varying_values[atom.id]) run = 1;
    if (!atom.operand || !depends_on(*atom.operand, variable)) return;
    const double stride = std::abs(typical_stride(*atom.operand, variable));
    const auto divisor = static_cast<double>(atom.divisor);
    if (atom.kind == Atom::Kind::clamp) {
      run = std::min(run, std::max(8.0, static_cast<double>(variable.extent) / 2));
    } else if (const double step = std::fmod(stride, divisor); step > 0) {
      run = std::min(run, divisor / step);
    }
  });
  return run;
}

std::vector<ValueId> operands_of(const Instruction& instruction) {
  std::vector<ValueId> operands;
  if (const auto* apply = instruction.as<code::Apply>()) operands = apply->args;
  if (const auto* select = instruction.as<code::Select>()) operands = {select->inside, select->outside};
  for_each_index(instruction, [&](const Index& index) {
    for_each_atom(index, [&](const Atom& atom) {
      if (atom.kind == Atom::Kind::value) operands.push_back(atom.id);
    });
  });
  return operands;
}

std::vector<bool> values_varying_with(const Program& program, const Variables& variables) {
  std::vector<bool> varying;
  for (const Instruction& instruction : program) {
    bool varies = false;
    for (const ValueId operand : operands_of(instruction)) varies = varies || varying[operand];
    for_each_index(instruction, [&](const Index& index) {
      for (const Variable variable : variables) varies = varies || depends_on(index, variable);
    });
    varying.push_back(varies);
  }
  return varying;
}

}  // namespace wavefuse::core::cpu
