// Loops, from a description of one round.
#pragma once

#include <functional>

#include "ir/ops/repeat.hpp"
#include "ir/regions/extract.hpp"

namespace wavefuse::core {

struct LoopRound {
  std::vector<NodeId> next;     // for each carried value
  std::optional<NodeId> until;  // one number: the loop ends after a round in which it is not zero
  std::vector<NodeId> kept;
};

struct Loop {
  std::int64_t times;
  std::vector<NodeId> first;
  std::vector<std::string> names;  // of the carried values, for messages
  // It is called again whenever a first value has had to be broadcast or widened.
  std::function<LoopRound(const std::vector<NodeId>& carried, NodeId iteration)> round;
  std::int64_t every = 1;  // how many rounds lie between two that are kept
};

struct LoopResults {
  std::vector<NodeId> last;
  std::vector<NodeId> kept;  // stacked. Rows past the round that met `until` repeat that round's.
  NodeId count;
};

LoopResults build_loop(Builder& builder, Loop loop);
// Rejects what is not one real number.
void check_until(const Node& until);

// Adds the operation as it is, and gives its results.
std::vector<NodeId> add_repeat(Builder& builder, const op::Repeat& op, const Region& region, std::vector<NodeId> first);
// The carried values after that many copies of the body.
std::vector<NodeId> write_out(Builder& builder, const Region& region, std::vector<NodeId> carried, std::int64_t times);
// The region that `describe` builds on parameters like `first`.
Region region_of(Builder& builder, const std::vector<NodeId>& first,
                 const std::function<std::vector<NodeId>(const std::vector<NodeId>&)>& describe);

}  // namespace wavefuse::core
