// What is done with the members that an operation's `fields` visits.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <complex>
#include <ranges>
#include <string>

#include "ir/operation.hpp"

namespace wavefuse::core {

// A member that counts indices. A plain Extent is a position.
struct Count : Extent {
  Count(const Extent& value) : Extent(value) {}  // NOLINT(google-explicit-constructor)
};

// Appends " name=value" for each.
struct FieldPrinter {
  std::string& text;

  template <class Value>
  void operator()(std::string_view name, const Value& value) const {
    text += fmt::format(" {}={}", name, shown(value));
  }

  template <class Value>
  static std::string shown(const Value& value) {
    if constexpr (std::is_base_of_v<Extent, Value>) {
      return value.known() ? std::to_string(value.value()) : "?";
    } else if constexpr (std::is_same_v<Value, std::complex<double>>) {
      return value.imag() == 0 ? shown(value.real()) : fmt::format("{}{:+}j", value.real(), value.imag());
    } else if constexpr (std::is_same_v<Value, ReduceOp>) {
      return std::array{"sum", "min", "max"}.at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_same_v<Value, FftKind>) {
      return std::string(is_real(value) ? "real_" : "") + (is_inverse(value) ? "inverse" : "forward");
    } else if constexpr (std::is_same_v<Value, std::string>) {
      return '"' + value + '"';
    } else if constexpr (std::ranges::range<Value> && !std::is_same_v<Value, std::string_view>) {
      std::string items;
      for (const auto& item : value) items += (items.empty() ? "" : ", ") + shown(item);
      return "[" + items + "]";
    } else {
      return fmt::format("{}", value);
    }
  }
};

// A count of frames, say, comes out negative when the input is shorter than one.
inline Extent bound_count(const Extent& count, std::int64_t length, Symbols which) {
  const Extent bound = count.bound(length, which);
  return bound.known() ? max(bound, 0) : bound;
}

// Gives some open lengths their value, and notes all that it meets.
struct FieldBinder {
  struct Found {
    Symbols position = 0;
    Symbols count = 0;
  };
  std::int64_t length;
  Symbols which;
  Found& found;

  template <class Value>
  void operator()(std::string_view /*name*/, Value&& value) const {
    if constexpr (std::is_same_v<Value, Extent&>) {
      found.position |= value.symbols();
      value = value.bound(length, which);
    } else if constexpr (std::is_same_v<Value, Count&>) {
      found.count |= value.symbols();
      value = bound_count(value, length, which);
    }
  }
};

}  // namespace wavefuse::core
