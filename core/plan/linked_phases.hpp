#pragma once

#include <vector>

#include "plan/kernel.hpp"

namespace wavefuse::core {

// Consecutive transforms over the same axes, each of which reads the last one's result only at its own point.
struct LinkedPhases {
  int first = 0;
  int count = 1;
  // For each phase, its loop for each of the first phase's axes. The sink's come last, if it reads in that way too.
  std::vector<Variables> loops;

  bool feeds_sink() const { return std::ssize(loops) > count; }
};

// The longest such run that starts at a transform.
LinkedPhases link_phases(const Kernel& kernel, int first);

}  // namespace wavefuse::core
