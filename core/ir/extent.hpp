#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace wavefuse::core {

// Names a length that only a run tells: that of a pipe, or from 1 up, that of an event axis.
using Symbol = int;
inline constexpr Symbol pipe_symbol = 0;
inline constexpr Symbol last_symbol = 63;
// A set of them, with a bit for each.
using Symbols = std::uint64_t;
inline constexpr Symbols all_symbols = ~Symbols{0};
constexpr Symbols only(Symbol symbol) { return Symbols{1} << symbol; }

// A length: a number, or a formula in open lengths. Arithmetic rejects overflow.
class Extent {
 public:
  Extent(std::int64_t value = 0) : offset_(value) {}  // NOLINT(google-explicit-constructor)
  static Extent open(Symbol symbol = pipe_symbol);

  bool known() const { return !term_; }
  // Rejects a length that is not known.
  std::int64_t value() const;
  Symbols symbols() const;
  // With that value for some of its open lengths, or for all.
  Extent bound(std::int64_t open_length, Symbols which) const;
  std::int64_t value_at(std::int64_t open_length) const { return bound(open_length, all_symbols).offset_; }

  friend Extent operator+(const Extent& a, const Extent& b);
  friend Extent operator-(const Extent& a, const Extent& b);
  friend Extent operator*(const Extent& a, const Extent& b);
  // Rounds down.
  friend Extent operator/(const Extent& a, const Extent& b);
  friend Extent min(const Extent& a, const Extent& b);
  friend Extent max(const Extent& a, const Extent& b);
  // True only if they are equal at every open length.
  friend bool operator==(const Extent& a, const Extent& b);

 private:
  struct Term;
  explicit Extent(Term term);
  Extent bound(std::int64_t open_length, Symbols which, std::map<const Term*, Extent>& seen) const;

  // The value is scale_ * term_ + offset_.
  std::shared_ptr<const Term> term_;
  std::int64_t scale_ = 0;
  std::int64_t offset_ = 0;
};

// Stands for an open length, until more than half of it has gone by.
inline constexpr std::int64_t distant_length = std::int64_t{1} << 34;

// Whether two open lengths agree at each of many distant lengths, as those of a signal and its delayed copy do.
bool equal_when_long(const Extent& a, const Extent& b);

using Shape = std::vector<Extent>;
using Sizes = std::vector<std::int64_t>;

Symbols symbols_of(const Shape& shape);
Sizes sizes_of(const Shape& shape);
Shape shape_of(const Sizes& sizes);
Extent element_count(const Shape& shape);
std::int64_t element_count(const Sizes& sizes);
// In elements, for C order.
Sizes dense_strides(const Sizes& sizes);
// As in "[2, ?]".
std::string to_string(const Shape& shape);

constexpr std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }
constexpr std::int64_t floor_mod(std::int64_t a, std::int64_t b) { return a - floor_div(a, b) * b; }
constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return -floor_div(-a, b); }

std::int64_t largest_prime_factor(std::int64_t n);
// The least number from n up that has no prime factor above 7.
std::int64_t next_smooth(std::int64_t n);

}  // namespace wavefuse::core
