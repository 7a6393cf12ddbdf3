#include "target/cuda/codegen/guard_loads.hpp"

#include <algorithm>
#include <set>

namespace wavefuse::core {
namespace {

// For each instruction that is needed, the selections that must all take their inside for it to matter.
std::map<ValueId, std::set<ValueId>> find_conditions(const Program& program, const std::vector<ValueId>& results) {
  std::map<ValueId, std::set<ValueId>> conditions;
  const auto use = [&](ValueId id, const std::set<ValueId>& under) {
    std::erase_if(conditions.try_emplace(id, under).first->second, [&](ValueId each) { return !under.contains(each); });
  };
  for (const ValueId id : results) use(id, {});
  for (auto id = static_cast<ValueId>(program.size()); id-- > 0;) {
    if (!conditions.contains(id)) continue;
    std::set<ValueId> own = conditions[id];
    for_each_index(program[id], [&](const Index& index) {
      for_each_atom(index, [&](const Atom& atom) {
        if (atom.kind == Atom::Kind::value) use(atom.id, own);
      });
    });
    if (const auto* apply = program[id].as<code::Apply>()) {
      for (const ValueId arg : apply->args) use(arg, own);
    } else if (const auto* select = program[id].as<code::Select>()) {
      use(select->outside, own);
      own.insert(id);
      use(select->inside, own);
    }
  }
  return conditions;
}

void replace_clamp(GuardedLoad& load, const code::Select& select) {
  const auto term = std::ranges::find_if(load.offset.terms(), [&](const Term& each) {
    const Atom& atom = each.atom;
    return atom.kind == Atom::Kind::clamp && *atom.operand == select.index &&
           atom.low <= std::max<std::int64_t>(select.index.low(), 0) &&
           atom.high >= std::min(select.index.high(), select.count - 1);
  });
  if (term == load.offset.terms().end() || !is_static(select.index)) return;
  load.offset = load.offset - Index(*term) + select.index * term->coefficient;
  load.guards.push_back({select.index, select.count});
}

}  // namespace

std::vector<bool> find_needed(const Program& program, const std::vector<ValueId>& results) {
  std::vector<bool> needed(program.size());
  for (const auto& entry : find_conditions(program, results)) needed[entry.first] = true;
  return needed;
}

std::map<ValueId, GuardedLoad> guard_loads(const Program& program, const std::vector<ValueId>& results) {
  std::map<ValueId, GuardedLoad> loads;
  for (const auto& [id, selections] : find_conditions(program, results)) {
    const auto* load = program[id].as<code::Load>();
    if (load == nullptr) continue;
    GuardedLoad& guarded = loads[id] = {load->buffer, load->offset};
    for (auto outer = selections.rbegin(); outer != selections.rend(); ++outer)
      replace_clamp(guarded, *program[*outer].as<code::Select>());
  }
  return loads;
}

bool are_guarded_alike(const GuardedLoad& first, const GuardedLoad& second) {
  return std::ranges::equal(first.guards, second.guards, [](const Guard& a, const Guard& b) {
    return a.count == b.count &&
           (b.index == a.index || (b.index == a.index + 1 && is_even(a.index) && a.count % 2 == 0));
  });
}

bool is_even(const Index& index) {
  return index.constant() % 2 == 0 &&
         std::ranges::all_of(index.terms(), [](const Term& term) { return term.coefficient % 2 == 0; });
}

}  // namespace wavefuse::core
