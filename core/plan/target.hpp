// All that the passes know of a device: what it can do, and what that costs. Each target fills this in, in one place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wavefuse::core {

struct NodeView;
struct Plan;

// How much of the chip one batch row of a kernel should take.
struct TileBudget {
  std::int64_t preferred;  // leaves room for other rows, whose arithmetic hides this one's loads
  std::int64_t most;       // still better than another pass over memory
  std::int64_t segment;    // adjacent bytes that a strided access should take at once
  std::int64_t least_segment;
  std::int64_t accumulators;  // the bytes of sums that a kernel may keep from one row to the next
};

// Where a library transform is as fast as the target's own kernels, if nothing fuses with it.
struct LibraryCosts {
  std::int64_t least_bytes;          // below this, planning it costs more than any kernel could save
  std::int64_t largest_quick_radix;  // with a larger prime factor, it falls well short of the speed of a copy
  std::int64_t launch_bound_bytes;   // with less for each processor, launches set the time
  std::int64_t least_padded_rows;    // with fewer for each processor, Bluestein's long code runs from a cold cache
};

struct TransformAbilities {
  double cost;  // of one on chip, in passes of its points through memory
  // The largest prime factor of a phase's length. None means that a phase takes any length that fits, and real input.
  std::optional<std::int64_t> largest_radix;
  // Rows that pass between two kernels are padded to the first of these, in bytes, that adds little.
  std::vector<std::int64_t> row_alignments;
  // The most adjacent axes that one call of the library takes. None means any axes at once.
  std::optional<int> library_axes;
  std::optional<LibraryCosts> library_costs;  // none if the kernels are never the slower
};

// A forward and an inverse transform, for each point, in the multiply-adds of a short direct sum.
struct ConvolutionCosts {
  double fixed;
  double per_level;  // for each factor of two in the length
  std::int64_t on_chip_points;
  std::int64_t on_chip_area;  // the same over several axes, where overlaps waste more of a small block
  double off_chip_factor;     // for a larger one, which takes several passes
  double step_share;          // of a direct sum's cost, that the target's own step takes
};

// How a target runs an operation as a step of its own.
enum class StepSupport : std::uint8_t {
  none,        // not at all, or more slowly than what it is lowered to
  on_buffers,  // as an OperationStep
  fused        // as a FusedStep
};

struct Target {
  // For the runtime and for messages. No pass reads these.
  bool gpu = false;
  int arch = 0;  // 90 for sm_90

  int processors = 1;            // multiprocessors, or CPU threads
  std::int64_t tile_bytes = 0;   // what one batch row of a kernel may hold on chip: shared memory, or a CPU cache
  std::int64_t cache_bytes = 0;  // the last-level cache
  bool own_memory = false;       // host memory is apart from it
  int chunk_lanes = 0;           // the most chunks that one process gains from having under way

  TileBudget budget;
  TransformAbilities transforms;
  ConvolutionCosts convolution;
  // The independent sums that keep it busy are these, and so many for each processor.
  std::int64_t reduction_lanes = 0;
  std::int64_t reduction_lanes_per_processor = 0;
  std::int64_t lanes_of_a_column = 1;   // that can share a sum across rows, and still read whole cache lines
  bool repeats_steps_on_tiles = false;  // see Tiles
  bool stores_from_registers = false;   // a sink that reads a transform in its own order saves an exchange
  std::int64_t most_terms_in_line = 0;  // of a reduction that is quicker written out
  std::int64_t least_contraction = 0;   // the fewest products that are worth a matrix product
  std::int64_t loop_points = 0;         // how many a kernel's rounds may add up to, before a run can be cancelled
  std::int64_t least_serial_rows = 0;   // a recurrence with fewer is quicker on the host
  StepSupport (*support)(const NodeView&) = nullptr;
  // How many matrix products like this one it takes to keep it busy. Null means one.
  std::int64_t (*products_at_once)(const NodeView&, const Target&) = nullptr;
  // Tiles::lag for a tiled plan, or 0 if its steps cannot share one launch. Null means that none can.
  int (*lag_of_tiles)(const Plan&) = nullptr;
};

}  // namespace wavefuse::core
