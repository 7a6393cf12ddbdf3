// Reading and checking a graph.
#pragma once

#include <string>

#include "ir/graph.hpp"

namespace wavefuse::core {

// A line for each node, as in "%2 = slice(%1) axis=0 start=3 count=8 step=1 : float32[8]  # its stage".
std::string to_string(const Graph& graph);

// Throws an Error that shows the first node at fault, unless:
// - each argument is an earlier node, and each input lies in its slot;
// - each node has the dtype and shape that its operation infers;
// - only op::Result reads a node that has several results;
// - each carried value keeps its type;
// - the same holds in every region.
void verify_graph(const Graph& graph);

}  // namespace wavefuse::core
