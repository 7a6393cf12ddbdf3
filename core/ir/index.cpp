#include "ir/index.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

#include "ir/error.hpp"
#include "ir/extent.hpp"

namespace wavefuse::core {
namespace {

using Kind = Atom::Kind;

// No index reaches further, so two can be added, and any part of one evaluated, in 64 bits.
constexpr double greatest_reach = 0x1p61;
// A rule that may enlarge an index, in the hope that terms cancel, applies only up to here.
constexpr double hopeful_reach = 0x1p48;

bool can_scale(const Index& index, double factor, double limit) { return index.reach() * std::abs(factor) <= limit; }

void check_scale(const Index& index, double factor) {
  if (!can_scale(index, factor, greatest_reach)) reject("an element's position does not fit in 64 bits");
}

Index nested(Kind kind, const Index& operand, std::int64_t divisor, std::int64_t low, std::int64_t high) {
  if (low == high) return low;
  return Index(Term{{kind, 0, low, high, divisor, std::make_shared<const Index>(operand)}});
}

const Atom* lone_atom(const Index& index, Kind kind) {
  if (index.terms().size() != 1 || index.constant() != 0 || index.terms()[0].coefficient != 1) return nullptr;
  return index.terms()[0].atom.kind == kind ? &index.terms()[0].atom : nullptr;
}

// index = whole * divisor + rest, where the least value of rest lies in [0, divisor).
struct Division {
  Index whole;
  Index rest;
};

Division divide_terms(const Index& index, std::int64_t divisor) {
  Division parts{0, index.constant()};
  for (const Term& term : index.terms()) {
    if (term.coefficient % divisor == 0) {
      parts.whole = parts.whole + Index(Term{term.atom, term.coefficient / divisor});
    } else {
      parts.rest = parts.rest + Index(term);
    }
  }
  const std::int64_t periods = floor_div(parts.rest.low(), divisor);
  return {parts.whole + periods, parts.rest - periods * divisor};
}

// A factor of the divisor below which the index's small terms never carry, as 16 is for (16 i + j) / 64 with j < 16.
std::optional<std::int64_t> carry_free_factor(const Index& index, std::int64_t divisor) {
  std::optional<std::int64_t> best;
  for (const Term& term : index.terms()) {
    const std::int64_t factor = std::gcd(term.coefficient, divisor);
    if (factor > best.value_or(1) && factor < divisor && divide_terms(index, factor).rest.high() < factor)
      best = factor;
  }
  return best;
}

}  // namespace

std::strong_ordering operator<=>(const Atom& a, const Atom& b) {
  const auto key = [](const Atom& atom) { return std::tie(atom.kind, atom.id, atom.divisor, atom.low, atom.high); };
  if (const auto order = key(a) <=> key(b); std::is_neq(order) || a.operand == b.operand) return order;
  return *a.operand <=> *b.operand;
}

Index::Index(Variable variable) {
  if (variable.extent > 1) terms_.push_back({{Kind::variable, variable.id, 0, variable.extent - 1}});
}

Index::Index(Term term) : terms_{std::move(term)} {}

Index Index::value_of(int instruction, std::int64_t extent) {
  return extent > 1 ? Index(Term{{Kind::value, instruction, 0, extent - 1}}) : Index(0);
}

std::int64_t Index::low() const {
  std::int64_t bound = constant_;
  for (const auto& [atom, coefficient] : terms_) bound += coefficient * (coefficient > 0 ? atom.low : atom.high);
  return bound;
}

std::int64_t Index::high() const {
  std::int64_t bound = constant_;
  for (const auto& [atom, coefficient] : terms_) bound += coefficient * (coefficient > 0 ? atom.high : atom.low);
  return bound;
}

double Index::reach() const {
  const auto size = [](std::int64_t value) { return std::abs(static_cast<double>(value)); };
  double sum = size(constant_);
  for (const auto& [atom, coefficient] : terms_) sum += size(coefficient) * std::max(size(atom.low), size(atom.high));
  return sum;
}

Index Index::plain_sum(const Index& a, const Index& b) {
  check_scale(a, 1);
  check_scale(b, 1);
  Index sum = a;
  sum.constant_ += b.constant_;
  for (const Term& term : b.terms_) {
    const auto place = std::lower_bound(sum.terms_.begin(), sum.terms_.end(), term,
                                        [](const Term& x, const Term& y) { return x.atom < y.atom; });
    if (place == sum.terms_.end() || place->atom != term.atom) {
      sum.terms_.insert(place, term);
    } else if ((place->coefficient += term.coefficient) == 0) {
      sum.terms_.erase(place);
    }
  }
  return sum;
}

// Replaces k * (x % d) + k * d * (x / d) by k * x, and k * (x % d) + k * d * (x / d % e) by k * (x % (d * e)).
bool Index::rejoin_one() {
  for (const Term& term : terms_) {
    if (term.atom.kind != Kind::remainder || terms_.size() < 2) continue;
    const Index& operand = *term.atom.operand;
    const std::int64_t divisor = term.atom.divisor;
    const Index quotient = operand / divisor;
    const auto replace = [&](const Index& upper, const Index& joined) {
      // What would cancel is part of this index, so it can reach no further.
      const double weight = static_cast<double>(term.coefficient) * static_cast<double>(divisor);
      if (!can_scale(upper, weight, std::max(2 * reach(), hopeful_reach))) return false;
      const Index partner = upper * (term.coefficient * divisor);
      const auto present = [&](const Term& wanted) { return std::count(terms_.begin(), terms_.end(), wanted) != 0; };
      if (partner.is_constant() || !std::all_of(partner.terms_.begin(), partner.terms_.end(), present)) return false;
      *this = plain_sum(plain_sum(*this, plain_sum(partner, Index(term)) * -1), joined * term.coefficient);
      return true;
    };
    if (replace(quotient, operand)) return true;
    for (const Term& upper : terms_) {
      if (upper.atom.kind != Kind::remainder || upper.coefficient != term.coefficient * divisor) continue;
      if (*upper.atom.operand != quotient) continue;
      const std::int64_t both = divisor * upper.atom.divisor;
      if (replace(Index(Term{upper.atom}), nested(Kind::remainder, operand, both, 0, both - 1))) return true;
    }
  }
  return false;
}

Index operator+(const Index& a, const Index& b) {
  Index sum = Index::plain_sum(a, b);
  if (!a.is_constant() && !b.is_constant()) {
    while (sum.rejoin_one()) {
    }
  }
  return sum;
}

Index operator*(Index a, std::int64_t factor) {
  if (factor == 0) return 0;
  check_scale(a, static_cast<double>(factor));
  a.constant_ *= factor;
  for (Term& term : a.terms_) term.coefficient *= factor;
  return a;
}

Index operator/(const Index& a, std::int64_t divisor) {
  if (divisor == 1) return a;
  const auto [whole, rest] = divide_terms(a, divisor);
  if (rest.high() < divisor) return whole;
  if (const auto factor = carry_free_factor(rest, divisor)) {
    return whole + divide_terms(rest, *factor).whole / (divisor / *factor);
  }
  if (const Atom* inner = lone_atom(rest, Kind::quotient)) return whole + *inner->operand / (inner->divisor * divisor);
  if (const Atom* inner = lone_atom(rest, Kind::remainder); inner != nullptr && inner->divisor % divisor == 0) {
    return whole + *inner->operand / divisor % (inner->divisor / divisor);
  }
  return whole + nested(Kind::quotient, rest, divisor, 0, rest.high() / divisor);
}

Index operator%(const Index& a, std::int64_t divisor) {
  if (a.low() >= 0 && a.high() < divisor) return a;
  Index unwrapped = a.constant();
  for (const Term& term : a.terms()) {
    const bool redundant = term.atom.kind == Kind::remainder && term.coefficient * term.atom.divisor % divisor == 0 &&
                           can_scale(*term.atom.operand, static_cast<double>(term.coefficient), hopeful_reach);
    unwrapped = Index::plain_sum(unwrapped, redundant ? *term.atom.operand * term.coefficient : Index(term));
  }
  Index rest = divide_terms(unwrapped, divisor).rest;
  if (rest.high() < divisor) return rest;
  if (const auto factor = carry_free_factor(rest, divisor)) {
    const Division parts = divide_terms(rest, *factor);
    return Index::plain_sum(parts.whole % (divisor / *factor) * *factor, parts.rest);
  }
  return nested(Kind::remainder, rest, divisor, 0, divisor - 1);
}

Index clamp(const Index& a, std::int64_t low, std::int64_t high) {
  if (a.low() >= low && a.high() <= high) return a;
  return nested(Kind::clamp, a, 1, std::clamp(a.low(), low, high), std::clamp(a.high(), low, high));
}

Index substitute(const Index& index, const std::function<Index(const Atom&)>& replacement) {
  Index result = index.constant();
  for (const auto& [atom, coefficient] : index.terms()) {
    Index value = atom.operand ? substitute(*atom.operand, replacement) : replacement(atom);
    if (atom.kind == Kind::quotient) value = value / atom.divisor;
    if (atom.kind == Kind::remainder) value = value % atom.divisor;
    if (atom.kind == Kind::clamp) value = clamp(value, atom.low, atom.high);
    result = result + value * coefficient;
  }
  return result;
}

Index substitute(const Index& index, Variable variable, const Index& replacement) {
  return substitute(index, [&](const Atom& atom) {
    return atom.kind == Kind::variable && atom.id == variable.id ? replacement : Index(Term{atom});
  });
}

Index bound(const Index& index, const std::map<int, Index>& values) {
  return substitute(index, [&](const Atom& atom) {
    const auto value = atom.kind == Kind::variable ? values.find(atom.id) : values.end();
    return value == values.end() ? Index(Term{atom}) : value->second;
  });
}

bool is_static(const Index& index) {
  bool fixed = true;
  for_each_atom(index, [&](const Atom& atom) { fixed = fixed && atom.kind != Kind::value; });
  return fixed;
}

void for_each_atom(const Index& index, const std::function<void(const Atom&)>& visit) {
  for (const Term& term : index.terms()) {
    visit(term.atom);
    if (term.atom.operand) for_each_atom(*term.atom.operand, visit);
  }
}

int atom_count(const Index& index) {
  int count = 0;
  for_each_atom(index, [&](const Atom&) { count++; });
  return count;
}

bool depends_on(const Index& index, Variable variable) {
  bool found = false;
  for_each_atom(index,
                [&](const Atom& atom) { found = found || (atom.kind == Kind::variable && atom.id == variable.id); });
  return found;
}

std::optional<bool> lies_within(const Index& index, std::int64_t count) {
  if (index.high() < 0 || index.low() >= count) return false;
  if (index.low() >= 0 && index.high() < count) return true;
  return std::nullopt;
}

double typical_stride(const Index& index, Variable variable) {
  double stride = 0;
  for (const auto& [atom, coefficient] : index.terms()) {
    double inner = atom.kind == Kind::variable && atom.id == variable.id ? 1 : 0;
    if (atom.operand) inner = typical_stride(*atom.operand, variable);
    if (atom.kind == Kind::quotient) inner /= static_cast<double>(atom.divisor);
    stride += inner * static_cast<double>(coefficient);
  }
  return stride;
}

std::vector<std::int64_t> sizes_of(const Variables& variables) {
  Sizes sizes;
  for (const Variable& variable : variables) sizes.push_back(variable.extent);
  return sizes;
}

std::int64_t point_count(const Variables& variables) {
  std::int64_t count = 1;
  for (const Variable& variable : variables) count *= variable.extent;
  return count;
}

Index flatten(const Indices& indices, const std::vector<std::int64_t>& sizes) {
  Index flat;
  for (std::size_t i = 0; i < indices.size(); i++) flat = flat * sizes[i] + indices[i];
  return flat;
}

Index flatten(const Variables& variables) {
  Index flat;
  for (const Variable& variable : variables) flat = flat * variable.extent + variable;
  return flat;
}

Indices unflatten(const Index& flat, const std::vector<std::int64_t>& sizes) {
  Indices indices(sizes.size());
  Index rest = flat;
  std::size_t outermost = 0;
  while (outermost < sizes.size() && sizes[outermost] == 1) outermost++;
  for (std::size_t i = sizes.size(); i-- > outermost;) {
    indices[i] = i == outermost ? rest : rest % sizes[i];
    rest = rest / sizes[i];
  }
  return indices;
}

Indices reshape_indices(const Indices& indices, const std::vector<std::int64_t>& from,
                        const std::vector<std::int64_t>& to) {
  Indices result;
  std::size_t used = 0;
  while (result.size() < to.size()) {
    // The shortest runs of axes that hold the same elements.
    std::vector<std::int64_t> run{to[result.size()]};
    Index flat;
    for (std::int64_t have = 1, want = run[0]; have != want;) {
      if (have < want) {
        flat = flat * from[used] + (from[used] == 1 ? 0 : indices[used]);
        have *= from[used++];
      } else {
        run.push_back(to[result.size() + run.size()]);
        want *= run.back();
      }
    }
    for (Index& index : unflatten(flat, run)) result.push_back(std::move(index));
  }
  return result;
}

std::string to_string(const Index& index) {
  std::string text;
  for (const auto& [atom, coefficient] : index.terms()) {
    if (!text.empty()) text += " + ";
    if (coefficient != 1) text += std::to_string(coefficient) + " * ";
    const std::string operand = atom.operand ? "(" + to_string(*atom.operand) + ")" : std::to_string(atom.id);
    if (atom.kind == Kind::variable) text += "i" + operand;
    if (atom.kind == Kind::value) text += "value" + operand;
    if (atom.kind == Kind::clamp) text += "clamp" + operand;
    if (atom.kind == Kind::quotient) text += "(" + operand + " / " + std::to_string(atom.divisor) + ")";
    if (atom.kind == Kind::remainder) text += "(" + operand + " % " + std::to_string(atom.divisor) + ")";
  }
  if (text.empty()) return std::to_string(index.constant());
  return index.constant() == 0 ? text : text + " + " + std::to_string(index.constant());
}

}  // namespace wavefuse::core
