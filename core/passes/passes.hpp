// The passes, in the order in which make_plan runs them. Each is in the file of its name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "passes/fusion/draft.hpp"
#include "passes/fusion/step_tail.hpp"
#include "passes/make_plan.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {

// The graph for one tile of its leading axis, if the rows are independent and a few of them fit the cache. A tile
// has as many as fit in `bytes`, or one.
std::optional<std::pair<Graph, Tiles>> tile_for_cache(const Graph& graph, const Target& target, std::int64_t bytes);

inline bool is_fused_step(const Graph& graph, const Node& node, const Target& target) {
  return is_opaque(node) && target.support({graph, node}) == StepSupport::fused;
}

// Computes only once what is written twice.
Graph merge_equal(const Graph& graph);
// Chooses how each loop runs: within one kernel, written out, or as a plan of its own for one round or a few.
Graph shape_loops(const Graph& graph, const Target& target, const PlanOptions& options);
// Takes a long search in double precision group by group, since it reads its values twice, and a group stays on chip.
Graph split_searches(const Graph& graph, const Target& target);
// Afterwards each compound operation is one that the target runs as a step.
Graph lower_operations(const Graph& graph, const Target& target);
// Afterwards only a plugin's code, or a step with several results, reads an array with no elements.
Graph drop_empty(const Graph& graph);
// Writes to memory every value that passes from one stage to another.
Graph separate_stages(const Graph& graph);
// Writes a sum of broadcast products as a matrix product, where the target has a step for that.
Graph find_contractions(const Graph& graph, const Target& target);
// Afterwards no concatenation has many parts, since each element reads them all.
Graph split_joins(const Graph& graph);
Graph lower_convolutions(const Graph& graph, const Target& target);
// Writes long transforms, maps and an inverse as short complex passes, of which the middle ones fuse.
Graph fold_filters(const Graph& graph, const Target& target, Transforms choice);
// Afterwards each transform either fits on chip or is one library call.
Graph lower_transforms(const Graph& graph, const Target& target, Transforms choice);
// For `explain`: why that pass left a transform of these lengths to the library.
std::string why_library(const Sizes& lengths, const Target& target, Transforms choice);
// Settles the stores that are asked for only if a value is computed, as a search asks.
Graph store_searched(const Graph& graph);
// Afterwards each reduction is short, so that sums are accurate, parallel and always in the same order.
Graph split_reductions(const Graph& graph, const Target& target);
// Writes to memory each output, and each argument of an operation that works on whole buffers.
Graph store_operands(const Graph& graph, const Target& target);
// Afterwards a state is an input, which stores replace.
Graph lower_states(const Graph& graph);
// Writes a view to memory where the index that reads it has grown too complex.
Graph store_tangled(const Graph& graph);

// For each node, why it must go to memory whatever fuses, or "".
std::vector<std::string> choose_stores(const Graph& graph, const Target& target);

struct Fusion {
  std::vector<std::string> stored;   // as choose_stores, with what could not fuse
  std::map<NodeId, Draft> drafts;    // for each stored node that a kernel computes
  std::map<NodeId, StepTail> tails;  // for each that a fused step does
};
inline constexpr const char* shared_reason = "its result is used by more than one kernel";
Fusion fuse(const Graph& graph, const Target& target);
// Gives each kernel its own copy of the phases that it shares with a few others. None if there are no such phases.
std::optional<Graph> copy_shared_phases(const Graph& graph, const Fusion& fusion);

// Gives each stored node a buffer and a step.
Plan schedule(const Graph& graph, const Fusion& fusion, const Target& target, const PlanOptions& options);
// The plan of a loop's body, whose stages are the graph's.
Plan plan_body(const Graph& graph, Graph body, const Target& target, const PlanOptions& options);
// Gives the plan's one kernel that many rounds, if each row of its output needs only that row of its first input.
bool repeat_in_kernel(Plan& plan, std::int64_t rounds);
// Writes out each reduction of a few terms where it is read, so that its results do not pass through a phase.
void inline_short_reductions(Kernel& kernel, std::int64_t most_terms);
// Rewrites a kernel's sink to take the last transform's results from registers, where it can.
void align_sink(Kernel& kernel);
// Places buffers: in place of one that dies, in an output that is not written yet, or in the arena.
void lay_out_memory(Plan& plan);

}  // namespace wavefuse::core
