#include "passes/fusion/stretch.hpp"

#include <algorithm>
#include <limits>

namespace wavefuse::core {

Index without_clamp_to(const Index& index, std::int64_t length) {
  if (index.terms().size() != 1 || index.terms()[0].atom.kind != Atom::Kind::clamp) return index;
  const Index& free = *index.terms()[0].atom.operand;
  return clamp(free, 0, length - 1) == index ? free : index;
}

std::optional<Stretch> stretch_of(const std::vector<Indices>& accesses, int axis, std::int64_t length,
                                  const Variables& batch) {
  std::map<int, Index> first_row;
  for (const Variable loop : batch) first_row[loop.id] = 0;
  std::optional<Index> moving;
  std::int64_t low = std::numeric_limits<std::int64_t>::max();
  std::int64_t high = std::numeric_limits<std::int64_t>::min();
  for (const Indices& access : accesses) {
    const Index index = without_clamp_to(access[axis], length);
    if (!is_static(index)) return std::nullopt;
    Index own;
    for (const Term& term : index.terms()) {
      const Index at_first = bound(Index(term), first_row);
      if (at_first.is_constant()) own = own + Index(term);
      if (!at_first.is_constant() && at_first != Index(term)) return std::nullopt;
    }
    if (own.is_constant() || own != moving.value_or(own)) return std::nullopt;
    moving = own;
    low = std::min(low, (index - own).low());
    high = std::max(high, (index - own).high());
  }
  return moving ? std::optional(Stretch{*moving + low, high - low + 1}) : std::nullopt;
}

}  // namespace wavefuse::core
