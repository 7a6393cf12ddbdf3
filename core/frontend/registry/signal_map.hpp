// Elementwise operations as stages and formulas apply them: to signals, whose axes remember where they came from.
#pragma once

#include "ir/builder.hpp"

namespace wavefuse::core {

// Builder::map, where an envelope or a phase leaves its carrier's centre frequency behind, and where a weight or a
// filter's response takes nothing from a signal by standing first.
NodeId signal_map(Builder& builder, int op, const std::vector<NodeId>& arguments);

}  // namespace wavefuse::core
