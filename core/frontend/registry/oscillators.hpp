// Phases that go on without a jump when a parameter changes their step.
#pragma once

#include "ir/builder.hpp"

namespace wavefuse::core {

// Chunks compute their history again, so an oscillator keeps each step that is still within their reach.
struct Oscillator {
  struct Stretch {
    double step = 0;            // turns an index
    std::int64_t start = 0;     // along the oscillator's own axis
    double phase = 0;           // there, in turns
    std::int64_t position = 0;  // the same place along the run's input
  };
  std::vector<Stretch> stretches;  // in order
  Extent length;                   // of its axis

  // Takes another step from the index `start`. No chunk will read the run's input before `first_needed`.
  void change(double step, std::int64_t start, std::int64_t position, std::int64_t first_needed);
};

// Those of one graph, in the order in which its stages ask for them.
struct Oscillators {
  std::vector<Oscillator> all;  // any that are here at the start give their past to those that take their places
  std::size_t built = 0;

  // As wf_builder_turns.
  NodeId turns(Builder& builder, NodeId like, int axis, double step);
};

}  // namespace wavefuse::core
