// Recurrences, from a description of one step.
#pragma once

#include <functional>

#include "ir/ops/recur.hpp"

namespace wavefuse::core {

inline constexpr std::int64_t widest_vector = 1 << 14;

// A width of 0 is a plain number, and any other a vector.
struct StepValue {
  NodeId value;
  std::int64_t width = 0;
};

struct RecurrenceStep {
  std::vector<NodeId> results;
  std::vector<NodeId> next;  // for each state
};

struct Recurrence {
  int axis;                       // of the first input
  std::vector<StepValue> inputs;  // a vector holds the most recent samples, with zeros before the start
  std::vector<StepValue> first;   // each has length 1 along the axis, and fills its vector
  // Besides its parameters it may read any array that broadcasts against the inputs, of which it sees one sample.
  // It is called again whenever a real state has turned out to be complex.
  std::function<RecurrenceStep(const std::vector<NodeId>& samples, const std::vector<NodeId>& states)> step;
  std::shared_ptr<const NativeStep> native;
};

std::vector<NodeId> build_recurrence(Builder& builder, Recurrence recurrence);

}  // namespace wavefuse::core
