// Neighbouring kernels may work slab by slab, as the two passes along each plane of a volume do. Run that way, what
// passes between them stays in the L2 cache.
#pragma once

#include <optional>

#include "plan/plan.hpp"
#include "target/cuda/codegen/launch.hpp"

namespace wavefuse::core {

// For a kernel whose rows are in the order of its batch loops. Equal parts of the blocks get the tightest bounds.
std::vector<Touch> touches_of(const Kernel& kernel, Range rows);

// Steps whose blocks are cut into `slabs` equal parts. A part needs only the same part of the steps before it.
struct SlabRun {
  std::size_t first;
  std::size_t end;
  std::int64_t slabs;
  int lanes;
};
// `code` is that of each of the plan's steps.
std::vector<SlabRun> find_slab_runs(const Plan& plan, const std::vector<std::optional<GeneratedStep>>& code);
// Those of transforms, in slabs that are too thin to pay for a launch each. See wavefront.hpp.
std::vector<SlabRun> find_thin_slab_runs(const Plan& plan);

}  // namespace wavefuse::core
