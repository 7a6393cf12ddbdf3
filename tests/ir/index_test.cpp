#include "ir/index.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>

#include "ir/error.hpp"
#include "ir/extent.hpp"

namespace wavefuse::core {
namespace {

using Point = std::array<std::int64_t, 3>;

// An index, and the same arithmetic done plainly.
struct Twin {
  Index index;
  std::function<std::int64_t(const Point&)> plain;
};

std::int64_t evaluate(const Index& index, const Point& point) {
  std::int64_t sum = index.constant();
  for (const Term& term : index.terms()) {
    const Atom& atom = term.atom;
    std::int64_t value = atom.operand ? evaluate(*atom.operand, point) : point.at(atom.id);
    // C++ rounds toward zero, so a negative operand would show here.
    if (atom.kind == Atom::Kind::quotient) value /= atom.divisor;
    if (atom.kind == Atom::Kind::remainder) value %= atom.divisor;
    if (atom.kind == Atom::Kind::clamp) value = std::clamp(value, atom.low, atom.high);
    sum += value * term.coefficient;
  }
  return sum;
}

Twin random_twin(std::mt19937& engine, const Variables& variables, int depth) {
  if (depth == 0) {
    const Variable variable = variables[engine() % variables.size()];
    return {variable, [=](const Point& at) { return at.at(variable.id); }};
  }
  const Twin a = random_twin(engine, variables, depth - 1);
  const std::int64_t n = std::array{2, 3, 4, 6, 8, 12, 16, 5}[engine() % 8];
  switch (engine() % 7) {
    case 0:
      return {a.index / n, [=](const Point& at) { return floor_div(a.plain(at), n); }};
    case 1:
      return {a.index % n, [=](const Point& at) { return floor_mod(a.plain(at), n); }};
    case 2:
      return {Index(n) - a.index, [=](const Point& at) { return n - a.plain(at); }};
    case 3:
      return {clamp(a.index - 1, 0, n),
              [=](const Point& at) { return std::clamp<std::int64_t>(a.plain(at) - 1, 0, n); }};
    case 4:
      return {a.index / n % 3 * n + a.index % n, [=](const Point& at) { return floor_mod(a.plain(at), 3 * n); }};
    default:
      const Twin b = random_twin(engine, variables, depth - 1);
      return {a.index * n + b.index, [=](const Point& at) { return a.plain(at) * n + b.plain(at); }};
  }
}

TEST_CASE("simplifying never changes an index's value, and its bounds hold") {
  std::mt19937 engine(1);  // NOLINT(cert-msc51-cpp)
  const Variables variables{{0, 4}, {1, 6}, {2, 13}};
  for (int trial = 0; trial < 3000; trial++) {
    const Twin twin = random_twin(engine, variables, 1 + trial % 5);
    bool agrees = true;
    for (std::int64_t i = 0; i < point_count(variables); i++) {
      const Point point{i % 4, i / 4 % 6, i / 24};
      const std::int64_t value = twin.plain(point);
      agrees =
          agrees && evaluate(twin.index, point) == value && twin.index.low() <= value && value <= twin.index.high();
    }
    REQUIRE_MESSAGE(agrees, to_string(twin.index));
  }
}

TEST_CASE("transposes and reshapes of large coprime shapes keep their values") {
  for (const Sizes& sizes : {Sizes{1200, 4099}, Sizes{2, 2400001}, Sizes{1000003, 999983}, Sizes{3, 1LL << 50}}) {
    const Sizes turned{sizes[1], sizes[0]};
    const Point start{sizes[0] - 1, sizes[1] / 3};
    Indices at{Variable{0, sizes[0]}, Variable{1, sizes[1]}};
    Point expected = start;
    for (int round = 0; round < 8; round++) {
      at = reshape_indices(at, sizes, turned);
      std::swap(at[0], at[1]);
      const std::int64_t flat = expected[0] * sizes[1] + expected[1];
      expected = {flat % sizes[0], flat / sizes[0]};
      CHECK(evaluate(at[0], start) == expected[0]);
      CHECK(evaluate(at[1], start) == expected[1]);
    }
  }
}

TEST_CASE("an index past 64 bits is refused") {
  const Index i = Variable{0, std::int64_t{1} << 40};
  CHECK_THROWS_AS(i * (std::int64_t{1} << 30), Error);
}

TEST_CASE("views that undo each other cancel") {
  const Index i = Variable{0, 360};
  CHECK((flatten(unflatten(i, {3, 8, 15}), {3, 8, 15}) == i));
  CHECK((((i + 180) % 360 - 180) % 360 == i));
  const Indices at{Variable{1, 24}, Variable{2, 15}};
  CHECK((reshape_indices(reshape_indices(at, {24, 15}, {3, 120}), {3, 120}, {24, 15}) == at));
}

}  // namespace
}  // namespace wavefuse::core
