// Integer arithmetic on loop variables: what views become inside a kernel.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace wavefuse::core {

class Index;

// A loop variable, which runs over [0, extent).
struct Variable {
  int id = 0;
  std::int64_t extent = 1;
  friend auto operator<=>(const Variable&, const Variable&) = default;
};
using Variables = std::vector<Variable>;

// A part of an index that is not a sum. It lies in [low, high].
struct Atom {
  enum class Kind : std::uint8_t {
    variable,   // number `id`
    quotient,   // operand / divisor; the operand is never negative
    remainder,  // operand % divisor; likewise
    clamp,      // the operand, clamped to [low, high]
    value       // the real result of instruction `id`, rounded down and clamped to [low, high]; NaN gives low
  };
  Kind kind = Kind::variable;
  int id = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t divisor = 1;
  std::shared_ptr<const Index> operand;

  friend std::strong_ordering operator<=>(const Atom& a, const Atom& b);
  friend bool operator==(const Atom& a, const Atom& b) { return (a <=> b) == 0; }
};

struct Term {
  Atom atom;
  std::int64_t coefficient = 1;
  friend auto operator<=>(const Term&, const Term&) = default;
};

// A constant plus a sum of terms, kept in a normal form so that views which undo each other cancel.
// Arithmetic never overflows: simplifying keeps an index within 64 bits, and a sum or product past them is rejected.
class Index {
 public:
  Index(std::int64_t constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor)
  Index(Variable variable);                                  // NOLINT(google-explicit-constructor)
  explicit Index(Term term);
  static Index value_of(int instruction, std::int64_t extent);

  std::int64_t constant() const { return constant_; }
  const std::vector<Term>& terms() const { return terms_; }
  bool is_constant() const { return terms_.empty(); }
  // Bounds, which need not be tight.
  std::int64_t low() const;
  std::int64_t high() const;
  // No step of adding up its terms is further from zero.
  double reach() const;

  friend Index operator+(const Index& a, const Index& b);
  friend Index operator-(const Index& a, const Index& b) { return a + b * -1; }
  friend Index operator*(Index a, std::int64_t factor);
  // These round down, and need a positive divisor.
  friend Index operator/(const Index& a, std::int64_t divisor);
  friend Index operator%(const Index& a, std::int64_t divisor);
  friend Index clamp(const Index& a, std::int64_t low, std::int64_t high);
  friend auto operator<=>(const Index&, const Index&) = default;

 private:
  static Index plain_sum(const Index& a, const Index& b);
  bool rejoin_one();

  std::vector<Term> terms_;  // sorted by atom
  std::int64_t constant_ = 0;
};
using Indices = std::vector<Index>;

// Replaces each variable and value atom, and simplifies.
Index substitute(const Index& index, const std::function<Index(const Atom&)>& replacement);
Index substitute(const Index& index, Variable variable, const Index& replacement);
// Replaces the variables that have these ids, all at once.
Index bound(const Index& index, const std::map<int, Index>& values);
// Whether no instruction's value goes into it.
bool is_static(const Index& index);
// Visits every atom, nested ones too.
void for_each_atom(const Index& index, const std::function<void(const Atom&)>& visit);
int atom_count(const Index& index);
bool depends_on(const Index& index, Variable variable);
// Whether 0 <= index < count, if the bounds decide it.
std::optional<bool> lies_within(const Index& index, std::int64_t count);
// How far the index usually moves when the variable grows by one: wraps and clamps are ignored.
double typical_stride(const Index& index, Variable variable);

std::vector<std::int64_t> sizes_of(const Variables& variables);
std::int64_t point_count(const Variables& variables);
// The position in C order, and back.
Index flatten(const Indices& indices, const std::vector<std::int64_t>& sizes);
Index flatten(const Variables& variables);
Indices unflatten(const Index& flat, const std::vector<std::int64_t>& sizes);
// The same element's indices in another shape. Axes that the two shapes share are left alone.
Indices reshape_indices(const Indices& indices, const std::vector<std::int64_t>& from,
                        const std::vector<std::int64_t>& to);

std::string to_string(const Index& index);

}  // namespace wavefuse::core
