// Works back from ranges of a sweep's products to the range of every node that they need.
#pragma once

#include "passes/cut.hpp"
#include "passes/split/sweep.hpp"

namespace wavefuse::core {

// Gets a node that carries state and what is needed of it, which may be nothing, and gives the range to compute.
using CarriedRange = std::function<Range(NodeId carrier, Range needed)>;

// `graph` is the sweep's, with its lengths known. There is one range for each product.
std::vector<Need> find_needs(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                             const CarriedRange& carried_range);

// As links_along, but none along an axis on which a node has state that the sweep does not carry.
std::optional<Links> usable_links(const Sweep& sweep, NodeId id, int axis);

// The nodes whose ranges make up a product's: its own, or a reduction's arguments.
std::vector<NodeId> sources_of(const Graph& graph, const Product& product);

}  // namespace wavefuse::core
