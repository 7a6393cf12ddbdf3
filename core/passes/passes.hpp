// The passes, in the order in which make_plan runs them. Each is in the file of its name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "passes/draft.hpp"
#include "passes/make_plan.hpp"

namespace wavefuse::core {

// The graph for one tile of its leading axis, if the rows are independent and a few of them fit the cache.
std::optional<std::pair<Graph, Tiles>> tile_for_cache(const Graph& graph, const DeviceLimits& limits);

// Afterwards only a custom operation reads an array with no elements.
Graph drop_empty(const Graph& graph);
// Writes to memory every value that passes from one stage to another.
Graph separate_stages(const Graph& graph);
Graph lower_convolutions(const Graph& graph, const DeviceLimits& limits);
// Afterwards each transform either fits on chip or is one library call.
Graph lower_transforms(const Graph& graph, const DeviceLimits& limits, Transforms choice);
// For `explain`: why that pass left a transform of these lengths to the library.
std::string why_library(const Sizes& lengths, const DeviceLimits& limits, Transforms choice);
// Writes to memory what an argmax searches. It looks for the element that equals the maximum, and two computations of
// one value may round differently.
Graph store_searched(const Graph& graph);
// Afterwards each reduction is short, so that sums are accurate, parallel and always in the same order.
Graph split_reductions(const Graph& graph, const DeviceLimits& limits);
// Writes to memory each output, and each argument of an operation that works on whole buffers.
Graph store_operands(const Graph& graph);

// For each node, why it must go to memory whatever fuses, or "".
std::vector<std::string> choose_stores(const Graph& graph);

struct Fusion {
  std::vector<std::string> stored;  // as choose_stores, with what could not fuse
  std::map<NodeId, Draft> drafts;   // for each stored node that a kernel computes
};
Fusion fuse(const Graph& graph, const DeviceLimits& limits);

// Gives each stored node a buffer and a step.
Plan schedule(const Graph& graph, const Fusion& fusion, const DeviceLimits& limits);
// Rewrites a GPU kernel's sink to take the last transform's results from registers, where it can.
void align_sink(Kernel& kernel);
// Places buffers: in place of one that dies, in an output that is not written yet, or in the arena.
void lay_out_memory(Plan& plan);

}  // namespace wavefuse::core
