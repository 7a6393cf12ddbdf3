#include "target/cpu/cpu_target.hpp"

#include <limits>

#include "target/cpu/machine.hpp"
#include "target/cpu/step_runner.hpp"
#include "target/cpu/tiling.hpp"

namespace wavefuse::core::cpu {

const StepCode* step_code_for(const Operation& op) {
#define WAVEFUSE_STEP(step) \
  if (op->traits.name == #step) return &step##_step;
#include "cpu_steps.inc"
#undef WAVEFUSE_STEP
  return nullptr;
}

Target cpu_target(int threads) {
  constexpr std::int64_t cache_line = 64;
  return {.processors = threads > 0 ? threads : usable_processors(),
          .tile_bytes = max_tile_bytes,
          .cache_bytes = last_level_cache_bytes(),
          .chunk_lanes = 3,  // one each to read, compute and write
          .budget = {.preferred = max_tile_bytes,
                     .most = max_tile_bytes,
                     .segment = cache_line,
                     .least_segment = cache_line,
                     .accumulators = std::numeric_limits<std::int64_t>::max()},
          .transforms = {.cost = 4},
          .convolution = {.fixed = 4,
                          .per_level = 0.6,
                          .on_chip_points = 16384,
                          .on_chip_area = 16384,
                          .off_chip_factor = 1.5,
                          .step_share = 0.1},
          // Not by the thread count, so that results do not depend on it.
          .reduction_lanes = 65536,
          .least_contraction = 1 << 14,
          .loop_points = 1 << 26,
          .support = [](const NodeView& view) {
            const StepCode* code = step_code_for(view.node.op);
            if (code == nullptr || (code->suits != nullptr && !code->suits(view))) return StepSupport::none;
            return code->prepare_fused != nullptr ? StepSupport::fused : StepSupport::on_buffers;
          }};
}

}  // namespace wavefuse::core::cpu
