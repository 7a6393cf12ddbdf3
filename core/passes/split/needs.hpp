// Works back from ranges of a sweep's products to the range of every node that they need.
#pragma once

#include <map>

#include "split/sweep.hpp"

namespace wavefuse::core {

inline constexpr int whole_array = -1;

// What is needed of one node, by axis. Only a node that does not stream can be needed in several ways.
using Need = std::map<int, Range>;

// Gets a scan that carries state and what is needed of it, which may be nothing, and gives the range to compute.
using ScanRange = std::function<Range(NodeId scan, Range needed)>;

// `graph` is the sweep's, with its lengths known. There is one range for each product.
std::vector<Need> find_needs(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                             const ScanRange& scan_range);

// As links_along, but none for a scan along the axis whose state the sweep does not carry.
std::optional<Links> usable_links(const Sweep& sweep, NodeId id, int axis);

// The nodes whose ranges make up a product's: its own, or a reduction's arguments.
std::vector<NodeId> sources_of(const Graph& graph, const Product& product);

// Whether the node is an argmax's largest value, which is found anew within each piece.
bool is_local_maximum(const Sweep& sweep, NodeId id);

}  // namespace wavefuse::core
