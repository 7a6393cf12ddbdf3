#include "passes/lowering/levels.hpp"

#include <algorithm>

#include "ir/ops/materialize.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t longest_row = 8192;    // terms that lie side by side, which many lanes share
constexpr std::int64_t longest_column = 128;  // terms that one lane may add up in single precision
constexpr std::int64_t shortest_column = 16;
constexpr std::int64_t held_column = 256;  // terms that stay on chip, with their neighbours in a cache line

std::int64_t best_level(const Node& x, Terms terms, const Target& target) {
  const Sizes sizes = sizes_of(x.shape);
  if (sizes[2] == 1) return sizes[1] > 2 * longest_row && size_of(x.dtype) > 4 ? longest_row / 2 : longest_row;
  if (sizes[2] < 8) return longest_row / (terms == Terms::read_twice ? 8 : 4);
  if (terms == Terms::read_twice) return held_column;
  if (x.as<op::Materialize>() != nullptr) return 1024;
  const std::int64_t lanes = target.reduction_lanes + target.processors * target.reduction_lanes_per_processor;
  const std::int64_t column = std::clamp(ceil_div(element_count(sizes), lanes), shortest_column, longest_column);
  return terms == Terms::transformed ? column : column * target.lanes_of_a_column;
}

}  // namespace

std::optional<std::int64_t> level_for(const Node& x, Terms terms, const Target& target) {
  const std::int64_t level = best_level(x, terms, target);
  return length_of(x, 1) > 2 * level ? std::optional(level) : std::nullopt;
}

NodeId in_groups(Builder& builder, NodeId x, ReduceOp op, std::int64_t level) {
  const Sizes sizes = sizes_of(builder[x].shape);
  const std::int64_t terms = sizes[1];
  if (op == ReduceOp::sum) {
    const std::int64_t groups = ceil_div(terms, level);
    // Groups along a row start on a cache line.
    const std::int64_t unit = sizes[2] == 1 ? 256 : 1;
    const std::int64_t length = ceil_div(terms, groups * unit) * unit;
    if (groups * length > terms) x = builder.pad(x, 1, 0, groups * length - terms);
    return builder.reshape(x, {sizes[0], groups, length, sizes[2]});
  }
  // A search may meet a term twice, so its groups overlap instead, by as little as they can.
  std::int64_t best = level;
  for (std::int64_t hop = level; 2 * hop > level; hop -= ceil_div(level, 256)) {
    if (terms % hop < terms % best) best = hop;
  }
  return builder.frame(x, 1, best + terms % best, best);
}

}  // namespace wavefuse::core
