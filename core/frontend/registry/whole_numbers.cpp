#include "frontend/registry/whole_numbers.hpp"

#include <cmath>

#include "ir/ops/iota.hpp"
#include "ir/ops/map.hpp"

namespace wavefuse::core {
namespace {

// Multiples of `grain`, a power of two, that are no further from zero than `most`.
struct Multiples {
  double most;
  double grain;
};

bool is_whole(double value) { return std::abs(value) <= 0x1p53 && value == std::floor(value); }

// None if they need not be whole, or if `steps` nodes do not settle it.
std::optional<Multiples> multiples_in(const Graph& graph, NodeId id, int& steps) {
  const Node& node = graph[id];
  if (!node.weak || steps-- <= 0) return std::nullopt;
  if (const auto* literal = node.as<op::Scalar>()) {
    if (literal->value.imag() != 0 || !is_whole(literal->value.real())) return std::nullopt;
    const auto whole = static_cast<std::int64_t>(std::abs(literal->value.real()));
    return Multiples{static_cast<double>(whole), whole == 0 ? 0x1p53 : static_cast<double>(whole & -whole)};
  }
  if (node.as<op::Iota>() != nullptr)
    return Multiples{static_cast<double>(node.shape[0].value_at(distant_length) - 1), 1};
  if (node.role() == Role::view) return multiples_in(graph, node.args[0], steps);

  const auto* map = node.as<op::Map>();
  const auto a = map != nullptr ? multiples_in(graph, node.args[0], steps) : std::nullopt;
  if (!a || map->op == ScalarOp::negate || map->op == ScalarOp::abs || map->op == ScalarOp::floor) return a;
  const auto b = node.args.size() == 2 ? multiples_in(graph, node.args[1], steps) : std::nullopt;
  if (!b) return std::nullopt;
  const double grain = std::min(a->grain, b->grain);
  if (map->op == ScalarOp::add || map->op == ScalarOp::subtract) return Multiples{a->most + b->most, grain};
  if (map->op == ScalarOp::multiply) return Multiples{a->most * b->most, a->grain * b->grain};
  if (map->op == ScalarOp::modulo) return Multiples{std::min(a->most, b->most), grain};
  return std::nullopt;
}

}  // namespace

bool rounds_in_single(double value) { return is_whole(value) && static_cast<float>(value) != value; }

bool rounds_in_single(const Graph& graph, NodeId id) {
  int steps = 256;
  const std::optional<Multiples> found = multiples_in(graph, id, steps);
  return found && found->most > found->grain * 0x1p24;
}

std::string rounding_warning(std::string_view cure) {
  return "whole numbers above 2**24 are rounded to float32 here: to keep them exact, " + std::string(cure);
}

}  // namespace wavefuse::core
