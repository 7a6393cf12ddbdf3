// The one fact that all cutting rests on: which range of its arguments a range of a node needs.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/extent.hpp"

namespace wavefuse::core {

// Indices along one axis, without `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  friend bool operator==(const Range&, const Range&) = default;
};

inline Range overlap(Range a, Range b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }
inline Range hull(Range a, Range b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

// Index n of a node reads indices (n * step + low) / per to (n * step + high) / per, rounded down, of an argument.
struct Link {
  int axis = 0;  // the argument's
  std::int64_t step = 1;
  std::int64_t per = 1;
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t alignment = 1;  // a piece of the argument must start at a multiple of it

  static Link delayed(int axis, std::int64_t delay) { return {axis, 1, 1, -delay, -delay}; }

  // It may reach outside the argument.
  Range needed(Range range) const {
    const Range exact{floor_div(range.begin * step + low, per), floor_div((range.end - 1) * step + high, per) + 1};
    return exact.empty() ? Range{} : Range{floor_div(exact.begin, alignment) * alignment, exact.end};
  }
  // How many of the node's indices the argument's first `count` are enough for.
  std::int64_t ready(std::int64_t count) const { return ceil_div(count * per - high, step); }
  // How many of the argument's indices two neighbouring pieces both read. A filter's history counts in full, even
  // where decimation skips most of it.
  double shared() const {
    const std::int64_t span = high - low + (alignment > 1 ? 0 : 1 - step);
    return std::max(0.0, static_cast<double>(span) / static_cast<double>(per));
  }
  friend bool operator==(const Link&, const Link&) = default;
};

// One for each argument. An argument without one is needed whole.
using Links = std::vector<std::optional<Link>>;

}  // namespace wavefuse::core
