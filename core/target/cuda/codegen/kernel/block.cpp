#include "target/cuda/codegen/kernel/block.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "target/cuda/codegen/access.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t register_file = 65536;
constexpr int plain_threads = 256;

std::int64_t floor_power(std::int64_t n) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(n, 1))));
}
std::int64_t round_up(std::int64_t n, std::int64_t unit) { return ceil_div(n, unit) * unit; }
std::int64_t element_bytes(const Phase& phase) { return size_of(phase.program[phase.value].dtype); }

// How many threads each result can have before the device is full.
std::int64_t spare_lanes(const Plan& plan, const Kernel& kernel, const Phase& phase) {
  return std::int64_t{1024} * plan.target.processors / (point_count(kernel.batch) * point_count(phase.axes));
}

// Lanes share a result only if its terms are closer together in memory than two results' terms are.
std::int64_t adjacent_lanes(const Plan& plan, const Kernel& kernel, const Phase& phase) {
  const Variables& over = std::get<Reduction>(phase.work).over;
  const std::int64_t terms = point_count(over);
  const std::int64_t useful = floor_power(
      std::max(std::min(terms / 4, std::max<std::int64_t>(spare_lanes(plan, kernel, phase) / 4, 32)), terms / 16));
  const std::optional<Access> load = main_load(plan, phase.program);
  if (!load) return useful;
  Variables others = phase.axes;
  if (!kernel.batch.empty()) others.push_back(kernel.batch.back());
  const std::optional<Variable> other = nearest(load->offset, others);
  if (!other) return useful;
  const double ratio = distance(load->offset, *other) / distance(load->offset, over.back());
  return floor_power(static_cast<std::int64_t>(std::min(static_cast<double>(useful), ratio)));
}

// Lanes that share the terms of results that lie side by side.
std::int64_t lanes_for_columns(const Plan& plan, const Kernel& kernel, const Phase& phase) {
  const Variables& over = std::get<Reduction>(phase.work).over;
  const std::optional<Access> load = main_load(plan, phase.program);
  // A block's results take a cache line, or a whole row if that is less. Too few to fill the device take less, down to
  // a sector.
  const std::int64_t share = point_count(kernel.batch) * point_count(phase.axes) / plan.target.processors;
  const double line = load ? std::min(distance(load->offset, over.back()),
                                      static_cast<double>(std::clamp(floor_power(share), 32 / load->element_bytes,
                                                                     128 / load->element_bytes)))
                           : 1;
  const std::int64_t most = plain_threads / floor_power(2 * static_cast<std::int64_t>(line) - 1);
  // A later phase finds the terms in registers, if each lane has few.
  const std::int64_t holding = kernel.phases.size() > 1 ? point_count(over) / 16 : 0;
  return floor_power(std::min({std::max(4 * spare_lanes(plan, kernel, phase), holding), most, point_count(over) / 8}));
}

void form_teams(const Plan& plan, Block& block) {
  block.teams.assign(block.kernel.phases.size(), {});
  for (std::size_t i = 0; i < block.teams.size(); i++) {
    const Phase& phase = block.kernel.phases[i];
    const auto* reduction = std::get_if<Reduction>(&phase.work);
    if (reduction == nullptr) continue;
    const std::int64_t most = block.threads & -block.threads;
    const std::int64_t adjacent = std::min(most, adjacent_lanes(plan, block.kernel, phase));
    const std::int64_t spare =
        std::min(block.threads / (block.rows * point_count(phase.axes)), point_count(reduction->over));
    block.teams[i] = adjacent > 1 ? Team{adjacent, true} : Team{std::min(most, floor_power(spare)), false};
  }
}

void lay_out_shared_memory(Block& block) {
  const Kernel& kernel = block.kernel;
  const std::vector<int> tiles = assign_tiles(kernel);
  block.results.assign(tiles.size(), {});
  std::int64_t tile_bytes = 0;
  for (std::size_t i = 0; i < tiles.size(); i++) {
    const std::int64_t points = point_count(kernel.phases[i].axes);
    const bool interleaved = block.neighbours == Neighbours::in_the_data;
    block.results[i] = interleaved ? Result{0, 1, block.rows} : Result{0, points | 1, 1};
  }
  const auto result_bytes = [&](std::size_t i) {
    return round_up((point_count(kernel.phases[i].axes) | 1) * block.rows * element_bytes(kernel.phases[i]), 16);
  };
  for (const Chain& chain : block.chains) {
    if (chain.rounds.size() > 1)
      tile_bytes = std::max(tile_bytes, round_up(chain.elements * element_bytes(kernel.phases[chain.first]), 16));
    if (!chain.feeds_sink()) tile_bytes = std::max(tile_bytes, result_bytes(chain.first + chain.count - 1));
  }
  block.shared_bytes = tiles.empty() ? 0 : tile_bytes * (*std::max_element(tiles.begin(), tiles.end()) + 1);
  for (std::size_t i = 0; i < tiles.size(); i++) {
    block.results[i].offset = tiles[i] >= 0 ? tiles[i] * tile_bytes : block.shared_bytes;
    if (tiles[i] < 0) block.shared_bytes += result_bytes(i);
  }
  block.scratch_offset = block.shared_bytes;
  if (std::any_of(block.teams.begin(), block.teams.end(),
                  [](const Team& team) { return team.lanes > (team.adjacent ? 32 : 1); })) {
    block.shared_bytes += std::int64_t{16} * block.threads;
  }
}

int rows_without_transforms(const Plan& plan, const Kernel& kernel) {
  if (kernel.phases.empty()) {
    // A thread takes as many results as keep enough loads in flight.
    std::int64_t loads = 0;
    for (const Instruction& instruction : kernel.sink.program) {
      // Each lane of a look-up waits for a sector of its own.
      if (const auto* load = instruction.as<code::Load>()) loads += is_static(load->offset) ? 1 : 8;
    }
    const std::int64_t most = size_of(plan.buffers[kernel.sink.buffer].dtype) > 4 ? 4 : 8;
    return static_cast<int>(plain_threads * std::min(most, floor_power(64 / std::max<std::int64_t>(loads, 1))));
  }
  const Phase& first = kernel.phases.front();
  const std::int64_t terms = point_count(std::get<Reduction>(first.work).over);
  const std::int64_t adjacent = adjacent_lanes(plan, kernel, first);
  const std::int64_t lanes = adjacent > 1 ? adjacent : lanes_for_columns(plan, kernel, first);
  const std::int64_t results =
      plain_threads / std::min<std::int64_t>(lanes, plain_threads) * (terms / lanes <= 8 ? 4 : 1);
  const std::int64_t stores = plain_threads * 32 / point_count(kernel.sink.axes);
  return static_cast<int>(floor_power(std::min(results / point_count(first.axes), stores)));
}

bool takes_tiles(const Plan& plan, const Kernel& kernel) {
  return plan.tiles && plan.buffers[kernel.sink.buffer].place != Buffer::Place::table;
}

// What each multiprocessor gets of the kernel's data, or of the whole batch's if this is one tile of it.
std::int64_t bytes_per_processor(const Plan& plan, const Kernel& kernel) {
  const std::int64_t rows = point_count(kernel.batch) * (takes_tiles(plan, kernel) ? plan.tiles->count() : 1);
  return rows * on_chip_bytes(kernel) / plan.target.processors;
}

// The points in each of the kernel's transforms.
Sizes transform_sizes(const Kernel& kernel) {
  Sizes sizes;
  for (const Phase& phase : kernel.phases) {
    const auto* transform = std::get_if<Transform>(&phase.work);
    if (transform == nullptr) continue;
    sizes.push_back(1);
    for (const int axis : transform->axes) sizes.back() *= phase.axes[axis].extent;
  }
  return sizes;
}

std::int64_t largest_butterfly(const Kernel& kernel) {
  std::int64_t largest = 1;
  for (const std::int64_t points : transform_sizes(kernel)) largest = std::max(largest, largest_prime_factor(points));
  return largest;
}

int rows_with_transforms(const Plan& plan, const Block& block, std::int64_t element) {
  const std::int64_t bytes = on_chip_bytes(block.kernel);
  // Small blocks wait less at their barriers, but the largest butterflies must still fill a warp.
  const std::int64_t small = std::max<std::int64_t>(16 << 10, 64 * largest_butterfly(block.kernel) * element);
  if (block.neighbours == Neighbours::apart) return static_cast<int>(floor_power(small / bytes));
  // Wide rows use memory best, but not at the price of idle multiprocessors.
  const std::int64_t share = bytes_per_processor(plan, block.kernel);
  std::int64_t filling = floor_power(std::clamp<std::int64_t>(share / 2, 8 << 10, 32 << 10) / bytes);
  // A tile has few blocks, and gains more from twice as many than from rows of over two cache lines, unless a thread
  // has a short column to itself.
  if (takes_tiles(plan, block.kernel) && filling * element > 256 && bytes > 16 * element) filling /= 2;
  const std::int64_t fitting = floor_power(std::min<std::int64_t>(share, 72 << 10) / bytes);
  if (block.neighbours == Neighbours::in_the_data)
    return static_cast<int>(std::max(filling, std::clamp(fitting, 32 / element, 128 / element)));
  // A table's lines wait in the L1 cache for the other rows, and too many push each other out.
  return static_cast<int>(
      std::max(std::min(filling, floor_power(small / bytes)), std::clamp(fitting, 32 / element, 64 / element)));
}

// A larger radix takes more registers and fewer threads, so it is used only where it saves a round and the device is
// full anyway.
int usual_radix(const Plan& plan, const Kernel& kernel, std::int64_t element) {
  const int small = element > 8 ? 8 : 16;
  if (element <= 8 && bytes_per_processor(plan, kernel) < 96 << 10) return small;
  for (const std::int64_t points : transform_sizes(kernel)) {
    if (choose_radices(points, 2 * small).size() < choose_radices(points, small).size()) return 2 * small;
  }
  return small;
}

// Two rounds with a radix of up to 40 beat three, in a block whose threads nearly all have one of the smaller
// butterflies.
bool shape_for_wide_rounds(const Plan& plan, Block& block, std::int64_t element) {
  constexpr int widest = 40;
  const Kernel& kernel = block.kernel;
  const Sizes sizes = transform_sizes(kernel);
  if (element != 8 || block.neighbours != Neighbours::apart || kernel.accumulation || !block.updates.empty() ||
      std::ranges::count(sizes, on_chip_bytes(kernel) / element) != std::ssize(kernel.phases) ||
      bytes_per_processor(plan, kernel) < 1 << 20) {
    return false;
  }
  const Sizes radices = choose_radices(sizes.front(), widest);
  if (radices.size() != 2 || choose_radices(sizes.front(), 32).size() == 2) return false;
  Block wide = block;
  const auto take_rows = [&](int rows) {
    wide.rows = rows;
    wide.threads = static_cast<int>(round_up(rows * radices.front(), 32));
    wide.chains = plan_chains(plan, kernel, block.neighbours, rows, widest);
  };
  // The arithmetic of a large prime wants full warps, and the rest gains more from small blocks. Four rows leave too
  // few registers if the rounds that load and store have the wide radix.
  take_rows(largest_butterfly(kernel) > 13 ? static_cast<int>(plain_threads / radices.front()) : 4);
  const Chain& chain = wide.chains.front();
  if (wide.rows == 4 && chain.size_of(chain.rounds.front().registers) == radices.front()) take_rows(3);
  form_teams(plan, wide);
  lay_out_shared_memory(wide);
  wide.resident = wide.most_resident =
      static_cast<int>(std::min(register_file / 128 / wide.threads, plan.target.tile_bytes / wide.shared_bytes));
  if (wide.chains.size() > 1 || wide.resident < 2) return false;
  block = std::move(wide);
  return true;
}

void shape_transforms(const Plan& plan, Block& block, int radix, std::int64_t element) {
  block.chains = plan_chains(plan, block.kernel, block.neighbours, block.rows, radix);
  std::int64_t threads = 1;
  std::int64_t tile = 1;
  for (const Chain& chain : block.chains) {
    std::int64_t widest = 64 / element;
    for (const Round& round : chain.rounds) widest = std::max(widest, chain.size_of(round.registers));
    const std::int64_t elements = block.rows * point_count(chain.loops.front());
    threads = std::max(threads, ceil_div(elements, widest));
    tile = std::max(tile, elements);
  }
  block.threads = static_cast<int>(round_up(ceil_div(threads, ceil_div(threads, 1024)), 32));
  const std::int64_t data = ceil_div(tile, block.threads) * element / 4;
  const std::int64_t sums = block.kernel.accumulation ? data / 2 + 16 : 0;
  const auto blocks_with = [&](std::int64_t spare) {
    return static_cast<int>(register_file / (round_up(data + spare + sums, 8) * block.threads));
  };
  block.resident = blocks_with(std::max<std::int64_t>(data, 32));
  // Updates add barriers, which two blocks do not hide.
  if (block.resident == 2 && !block.updates.empty() && data <= 64) block.resident = std::min(blocks_with(16), 3);
  block.most_resident = block.resident;
  // More registers beat more blocks, as long as three are left to hide each other's loads.
  if (block.resident >= 4) block.resident = block.resident * 3 / 4;
  // Blocks that sum many rows run long, and a few left over would take as long again.
  const std::int64_t each = ceil_div(ceil_div(point_count(block.kernel.batch), block.rows), plan.target.processors);
  if (block.kernel.accumulation && block.resident >= 3 && each == block.resident + 1) block.resident++;
}

}  // namespace

Block shape_block(const Plan& plan, const Kernel& kernel, const Tuning& tuning) {
  Block block{kernel};
  block.neighbours = order_batch(plan, block.kernel);
  block.updates = pair_mirror_images(block.kernel);
  std::int64_t element = 0;
  for (const Phase& phase : kernel.phases) {
    if (std::holds_alternative<Transform>(phase.work)) element = std::max(element, element_bytes(phase));
  }
  if (tuning == Tuning{} && shape_for_wide_rounds(plan, block, element)) return block;
  block.rows = element == 0 ? rows_without_transforms(plan, block.kernel) : rows_with_transforms(plan, block, element);
  if (tuning.rows > 0) block.rows = tuning.rows;
  if (block.kernel.batch.empty()) block.rows = 1;
  for (;; block.rows /= 2) {
    block.threads = plain_threads;
    if (element > 0)
      shape_transforms(plan, block, tuning.radix > 0 ? tuning.radix : usual_radix(plan, kernel, element), element);
    form_teams(plan, block);
    lay_out_shared_memory(block);
    if (block.shared_bytes <= plan.target.tile_bytes || block.rows == 1) break;
  }
  if (tuning.blocks > 0) block.resident = tuning.blocks;
  const std::int64_t fitting =
      std::min<std::int64_t>((plan.target.tile_bytes + 1024) / (block.shared_bytes + 1024), 1024 / block.threads);
  block.resident = static_cast<int>(std::clamp<std::int64_t>(std::min<std::int64_t>(block.resident, fitting), 1, 16));
  return block;
}

// So it is where a few blocks take turns to wait for whole rows, and then compute for longer. Where memory or the
// arithmetic of large primes is the bound, and in the passes of a longer transform, it loses up to a quarter.
bool gains_from_prefetch(const Plan& plan, const Block& block) {
  const Kernel& kernel = block.kernel;
  if (plan.steps.size() > 1 || block.neighbours != Neighbours::apart || block.resident > 3 || kernel.rounds ||
      kernel.accumulation || transform_sizes(kernel).size() < 2 || largest_butterfly(kernel) > 13) {
    return false;
  }
  const Phase& first = kernel.phases.front();
  const std::optional<Access> load = main_load(plan, first.program);
  return std::holds_alternative<Transform>(first.work) && load && load->buffer_bytes > plan.target.cache_bytes &&
         is_static(load->offset) && nearest(load->offset, first.axes);
}

}  // namespace wavefuse::core
