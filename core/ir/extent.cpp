#include "ir/extent.hpp"

#include <algorithm>
#include <bit>

#include "ir/error.hpp"

namespace wavefuse::core {
namespace {

[[noreturn]] void overflow() { reject("a length or element count does not fit in 64 bits"); }

std::int64_t sum(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if (__builtin_add_overflow(a, b, &result)) overflow();
  return result;
}

std::int64_t product(std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) overflow();
  return result;
}

}  // namespace

struct Extent::Term {
  enum class Kind { open, sum, product, quotient, min, max } kind;
  Extent a;
  Extent b;
  Symbols symbols = a.symbols() | b.symbols();
  friend bool operator==(const Term&, const Term&) = default;
};

Extent::Extent(Term term) : term_(std::make_shared<const Term>(std::move(term))), scale_(1) {}

Extent Extent::open(Symbol symbol) { return Extent(Term{Term::Kind::open, 0, 0, only(symbol)}); }

Symbols Extent::symbols() const { return known() ? 0 : term_->symbols; }

std::int64_t Extent::value() const {
  if (known()) return offset_;
  if (symbols() != only(pipe_symbol)) {
    reject("this needs the length of an event axis, which is not known until the run ends",
           "work along another axis, cut the events into frames, or save them for a second run");
  }
  reject("this needs the length of an axis that is not known until the input ends",
         "read from a file instead of a pipe, or cut the signal into frames first");
}

Extent Extent::bound(std::int64_t open_length, Symbols which) const {
  std::map<const Term*, Extent> seen;
  return bound(open_length, which, seen);
}

// Each slice uses the length before it several times, so a chain of them would take exponential time without `seen`.
Extent Extent::bound(std::int64_t open_length, Symbols which, std::map<const Term*, Extent>& seen) const {
  if ((symbols() & which) == 0) return *this;
  if (term_->kind == Term::Kind::open) return sum(product(open_length, scale_), offset_);
  if (const auto found = seen.find(term_.get()); found != seen.end()) return found->second * scale_ + offset_;
  const Extent a = term_->a.bound(open_length, which, seen);
  const Extent b = term_->b.bound(open_length, which, seen);
  const auto term = [&]() -> Extent {
    switch (term_->kind) {
      case Term::Kind::sum:
        return a + b;
      case Term::Kind::product:
        return a * b;
      case Term::Kind::quotient:
        return a / b;
      case Term::Kind::min:
        return min(a, b);
      case Term::Kind::max:
        return max(a, b);
      case Term::Kind::open:
        break;
    }
    return open_length;
  };
  return (seen[term_.get()] = term()) * scale_ + offset_;
}

Extent operator+(const Extent& a, const Extent& b) {
  if (!a.known() && !b.known() && a.term_ != b.term_ && !(*a.term_ == *b.term_))
    return Extent({Extent::Term::Kind::sum, a, b});
  Extent result = a.known() ? b : a;
  result.scale_ = sum(a.scale_, b.scale_);
  result.offset_ = sum(a.offset_, b.offset_);
  return result.scale_ == 0 ? Extent(result.offset_) : result;
}

Extent operator-(const Extent& a, const Extent& b) { return a + b * -1; }

Extent operator*(const Extent& a, const Extent& b) {
  if (!a.known() && !b.known()) return Extent({Extent::Term::Kind::product, a, b});
  Extent result = a.known() ? b : a;
  const std::int64_t factor = a.known() ? a.offset_ : b.offset_;
  result.scale_ = product(result.scale_, factor);
  result.offset_ = product(result.offset_, factor);
  return factor == 0 ? Extent(0) : result;
}

Extent operator/(const Extent& a, const Extent& b) {
  if (b == 0) reject("a length is divided by zero");
  if (b == -1) return a * -1;
  if (!b.known() || a.scale_ % b.offset_ != 0) return Extent({Extent::Term::Kind::quotient, a, b});
  Extent result = a;
  result.scale_ /= b.offset_;
  result.offset_ = floor_div(a.offset_, b.offset_);
  return result;
}

Extent min(const Extent& a, const Extent& b) {
  const Extent gap = a - b;
  if (gap.known()) return gap.value() < 0 ? a : b;
  return Extent({Extent::Term::Kind::min, a, b});
}

Extent max(const Extent& a, const Extent& b) {
  const Extent gap = a - b;
  if (gap.known()) return gap.value() > 0 ? a : b;
  return Extent({Extent::Term::Kind::max, a, b});
}

bool operator==(const Extent& a, const Extent& b) {
  return a.offset_ == b.offset_ && a.scale_ == b.scale_ && (a.term_ == b.term_ || *a.term_ == *b.term_);
}

bool equal_when_long(const Extent& a, const Extent& b) {
  if (!std::has_single_bit(a.symbols()) || a.symbols() != b.symbols()) return a == b;
  // Each remainder by a small hop is among the first lengths, and the rest are scattered.
  for (std::int64_t i = 0; i < 256; i++) {
    const std::int64_t length = distant_length + (i < 128 ? i : i * i * i * 997);
    if (a.value_at(length) != b.value_at(length)) return false;
  }
  return true;
}

Symbols symbols_of(const Shape& shape) {
  Symbols symbols = 0;
  for (const Extent& extent : shape) symbols |= extent.symbols();
  return symbols;
}

Sizes sizes_of(const Shape& shape) {
  Sizes sizes;
  for (const Extent& extent : shape) sizes.push_back(extent.value());
  return sizes;
}

Shape shape_of(const Sizes& sizes) { return {sizes.begin(), sizes.end()}; }

Extent element_count(const Shape& shape) {
  Extent count = 1;
  for (const Extent& extent : shape) count = count * extent;
  return count;
}

std::int64_t element_count(const Sizes& sizes) { return element_count(shape_of(sizes)).value(); }

Sizes dense_strides(const Sizes& sizes) {
  Sizes strides(sizes.size(), 1);
  for (std::size_t i = sizes.size(); i > 1; i--) strides[i - 2] = product(strides[i - 1], sizes[i - 1]);
  return strides;
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const Extent& extent : shape) {
    text += text.empty() ? "" : ", ";
    text += extent.known() ? std::to_string(extent.value()) : "?";
  }
  return "[" + text + "]";
}

std::int64_t largest_prime_factor(std::int64_t n) {
  std::int64_t largest = 1;
  for (std::int64_t prime = 2; prime * prime <= n; prime++) {
    for (; n % prime == 0; n /= prime) largest = prime;
  }
  return std::max(largest, n);
}

std::int64_t next_smooth(std::int64_t n) {
  if (n <= 1) return 1;
  std::int64_t best = product(n, 16) / 8;
  for (std::int64_t sevens = 1; sevens < best; sevens *= 7) {
    for (std::int64_t fives = sevens; fives < best; fives *= 5) {
      for (std::int64_t threes = fives; threes < best; threes *= 3) {
        std::int64_t candidate = threes;
        while (candidate < n) candidate *= 2;
        best = std::min(best, candidate);
      }
    }
  }
  return best;
}

}  // namespace wavefuse::core
