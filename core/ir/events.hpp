// Adding event axes to a graph, and giving them their lengths.
#pragma once

#include "ir/ops/events/sift.hpp"

namespace wavefuse::core {

// As in wf_builder_events.
NodeId sift(Builder& builder, Sieve sieve, std::vector<NodeId> values, NodeId keep);

// Whether any node has an event axis.
bool has_events(const Graph& graph);

}  // namespace wavefuse::core
