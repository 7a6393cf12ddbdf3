#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace wavefuse::core {

// A length: a number, or a formula in the graph's one open length. Arithmetic rejects overflow.
class Extent {
 public:
  Extent(std::int64_t value = 0) : offset_(value) {}  // NOLINT(google-explicit-constructor)
  static Extent open();

  bool known() const { return !term_; }
  // Rejects a length that is not known.
  std::int64_t value() const;
  std::int64_t value_at(std::int64_t open_length) const;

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

  // The value is scale_ * term_ + offset_.
  std::shared_ptr<const Term> term_;
  std::int64_t scale_ = 0;
  std::int64_t offset_ = 0;
};

using Shape = std::vector<Extent>;
using Sizes = std::vector<std::int64_t>;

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
