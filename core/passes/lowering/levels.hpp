// A long reduction or search takes its terms in groups, and then the groups' results. Its array is [outer, terms,
// inner].
#pragma once

#include "ir/builder.hpp"
#include "plan/target.hpp"

namespace wavefuse::core {

enum class Terms : std::uint8_t {
  read_once,
  read_twice,
  transformed  // one block then sums a group's rows in turn
};

// The terms of a group, or nothing if they are too few for two levels.
std::optional<std::int64_t> level_for(const Node& x, Terms terms, const Target& target);
// As [outer, groups, about `level` terms, inner].
NodeId in_groups(Builder& builder, NodeId x, ReduceOp op, std::int64_t level);

}  // namespace wavefuse::core
