#include "target/cuda/codegen/gpu_target.hpp"

#include <array>
#include <bit>
#include <string>

#include "target/cuda/codegen/product_tile.hpp"
#include "target/cuda/codegen/step_code.hpp"
#include "target/cuda/codegen/wavefront.hpp"

namespace wavefuse::core {

const StepCode* step_code_for(const Operation& op) {
#define WAVEFUSE_STEP(step) \
  if (op->traits.name == #step) return &step##_step;
#include "cuda_steps.inc"
#undef WAVEFUSE_STEP
  return nullptr;
}

// The costs were fitted on an H100.
Target gpu_target(int arch, int multiprocessors, std::int64_t shared_bytes, std::int64_t cache_bytes) {
  // A quarter is left for padding against bank conflicts.
  const auto tile = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(shared_bytes * 3 / 4)));
  return {.gpu = true,
          .arch = arch,
          .processors = multiprocessors,
          .tile_bytes = shared_bytes,
          .cache_bytes = cache_bytes,
          .own_memory = true,
          .chunk_lanes = 12,  // it takes data as fast as several threads can read it
          .budget = {.preferred = std::min<std::int64_t>(tile, 64 << 10),
                     .most = tile,
                     .segment = 64,
                     .least_segment = 32,
                     .accumulators = 64 << 10},  // they live in registers
          // A larger butterfly can overflow a thread's registers, and takes seconds to compile.
          .transforms = {.cost = 0.75,
                         .largest_radix = 47,
                         .row_alignments = {128, 32},
                         .library_axes = 3,
                         .library_costs = LibraryCosts{.least_bytes = 1 << 20,
                                                       .largest_quick_radix = 13,
                                                       .launch_bound_bytes = 32 << 10,
                                                       .least_padded_rows = 2}},
          .convolution = {.fixed = 10,
                          .per_level = 0.8,
                          .on_chip_points = 4096,
                          .on_chip_area = 16384,
                          .off_chip_factor = 2.5,
                          .step_share = 0.28},
          .reduction_lanes_per_processor = 8192,
          .lanes_of_a_column = 32,
          .repeats_steps_on_tiles = true,
          .stores_from_registers = true,
          .most_terms_in_line = 8,
          .least_contraction = 1 << 18,
          .loop_points = std::int64_t{1} << 34,
          // One thread takes about that many times as long for a sample as a CPU core does. It is an estimate.
          .least_serial_rows = 8,
          .support =
              [](const NodeView& view) {
                const StepCode* code = step_code_for(view.node.op);
                if (code == nullptr || (code->suits != nullptr && !code->suits(view))) return StepSupport::none;
                return code->fused != nullptr ? StepSupport::fused : StepSupport::on_buffers;
              },
          .products_at_once = products_at_once,
          .lag_of_tiles = lag_of_tiles};
}

Target typical_gpu(std::string_view arch) {
  struct Card {
    int arch;
    int processors;
    std::int64_t shared_kib;
    std::int64_t cache_mib;
  };
  constexpr std::array<Card, 8> cards{{{75, 40, 64, 4},
                                       {80, 108, 163, 40},
                                       {86, 82, 99, 6},
                                       {87, 16, 163, 4},
                                       {89, 128, 99, 72},
                                       {90, 132, 227, 50},
                                       {100, 148, 227, 126},
                                       {120, 170, 99, 96}}};
  std::string names;
  for (const Card& card : cards) {
    const std::string name = "sm_" + std::to_string(card.arch);
    if (name == arch) return gpu_target(card.arch, card.processors, card.shared_kib << 10, card.cache_mib << 20);
    names += (names.empty() ? "" : ", ") + name;
  }
  reject("'" + std::string(arch) + "' is not a known GPU architecture", "use one of " + names);
}

}  // namespace wavefuse::core
