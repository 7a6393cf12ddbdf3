#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.hpp"
#include "plan/plan.hpp"

namespace wavefuse::core {

// Who computes a transform.
enum class Transforms : std::uint8_t {
  best,       // our kernels, unless cuFFT or FFTW should be as fast
  generated,  // our kernels, wherever they can
  library     // cuFFT or FFTW; maps still fuse around them
};

struct PlanOptions {
  bool fuse = true;  // if not, each stage's result goes to memory and transforms go to the library
  Transforms transforms = Transforms::best;
  bool tiles = true;  // several steps may run on one part of the batch at a time, which the L2 cache holds
};

// Runs every pass. All of the graph's lengths must be known.
Plan make_plan(const Graph& graph, const Target& target, const PlanOptions& options = {});

// The passes from graph to graph, in order.
std::vector<std::string_view> pass_names();
// The graph as text after one of those, or with no name as it is given.
std::string print_after(const Graph& graph, const Target& target, const PlanOptions& options, std::string_view pass);

// Changes the plan to find an input in an output's buffer, and so to work in place, if that is safe. Says whether it
// is.
bool write_over_input(Plan& plan, int input_slot, int output_slot);

// The options that are worth timing against each other. The first is the default.
std::vector<PlanOptions> plan_candidates(const Target& target);

}  // namespace wavefuse::core
