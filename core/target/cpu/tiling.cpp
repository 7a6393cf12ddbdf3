#include "target/cpu/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "target/cpu/strips/strip.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr std::int64_t transform_tile_bytes = 16 << 10;
constexpr std::int64_t reduction_tile_bytes = 128 << 10;
constexpr std::int64_t least_run_bytes = 128;    // of memory that a tile uses in one piece
constexpr std::int64_t least_points = 16 << 10;  // that are worth handing to a thread
constexpr std::int64_t enough_tiles = 64;

std::vector<Index*> indices_of(Kernel& kernel) {
  std::vector<Index*> indices;
  for_each_index(kernel, [&](Index& index) { indices.push_back(&index); });
  return indices;
}

// A cropped array of rounds, such as a polyphase filter's, has indices in (v + shift) / length. Going over whole rounds
// makes them linear, and a guard crops the result again.
void uncrop(Kernel& kernel, std::size_t at, int& next_id) {
  const Variable variable = kernel.batch[at];
  std::int64_t length = 1;
  std::int64_t shift = 0;
  for (const Index* index : indices_of(kernel)) {
    for_each_atom(*index, [&](const Atom& atom) {
      if (atom.divisor <= length || atom.divisor > short_strip || !(*atom.operand - variable).is_constant()) return;
      length = atom.divisor;
      shift = floor_mod(atom.operand->constant(), length);
    });
  }
  if (variable.extent < 16 * length || (shift == 0 && variable.extent % length == 0)) return;
  const Variable round{next_id++, ceil_div(variable.extent + shift, length)};
  const Variable within{next_id++, length};
  kernel.sink.guards.push_back({variable, variable.extent});
  for (Index* index : indices_of(kernel)) *index = substitute(*index, variable, Index(round) * length + within - shift);
  kernel.batch[at] = within;
  kernel.batch.insert(kernel.batch.begin() + static_cast<std::ptrdiff_t>(at), round);
}

struct Access {
  const Index* offset;
  std::int64_t element_bytes;
};

std::vector<Access> accesses_of(const Kernel& kernel) {
  std::vector<Access> accesses;
  for (const Store& store : kernel.sink.stores) {
    accesses.push_back({&store.offset, size_of(kernel.sink.program[store.value].dtype)});
  }
  for_each_program(kernel, [&](const Program& program) {
    for (const Instruction& instruction : program) {
      if (const auto* load = instruction.as<code::Load>())
        accesses.push_back({&load->offset, size_of(instruction.dtype)});
    }
  });
  return accesses;
}

// The shortest step in memory that the variable causes, in bytes.
double shortest_step(const std::vector<Access>& accesses, Variable variable) {
  double shortest = HUGE_VAL;
  for (const auto& [offset, element_bytes] : accesses) {
    const double step = std::abs(typical_stride(*offset, variable)) * static_cast<double>(element_bytes);
    if (step > 0) shortest = std::min(shortest, step);
  }
  return shortest;
}

// Whether a load goes wherever a table says as the variable moves, which is slow to do along a strip.
bool drives_lookup(const Kernel& kernel, Variable variable) {
  bool found = false;
  for_each_program(kernel, [&](const Program& program) {
    const std::vector<bool> varying = values_varying_with(program, {variable});
    for (const Instruction& instruction : program) {
      const auto* load = instruction.as<code::Load>();
      found = found || (load != nullptr && linear_run(load->offset, variable, varying) <= 1);
    }
  });
  return found;
}

struct RowSize {
  std::int64_t bytes = 0;   // of its largest array on chip
  std::int64_t points = 1;  // of its largest loop nest
};

RowSize row_size(const Kernel& kernel) {
  RowSize row{0, point_count(kernel.sink.axes)};
  if (kernel.accumulation) row.bytes = row.points * 8;
  for (const Phase& phase : kernel.phases) {
    const std::int64_t points = point_count(phase.axes);
    const auto* reduction = std::get_if<Reduction>(&phase.work);
    row.bytes = std::max(row.bytes, points * (reduction ? 8 : size_of(phase.program[phase.value].dtype)));
    row.points = std::max(row.points, points * (reduction ? point_count(reduction->over) : 1));
  }
  return row;
}

std::vector<std::int64_t> choose_steps(const Kernel& kernel, const Variables& batch) {
  const std::vector<Access> accesses = accesses_of(kernel);
  std::vector<double> strides;
  for (const Variable variable : batch) strides.push_back(shortest_step(accesses, variable));
  std::vector<std::size_t> order(batch.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return strides[a] < strides[b]; });

  const RowSize row = row_size(kernel);
  const std::int64_t all_rows = point_count(batch);
  const std::int64_t shared_out = std::max(ceil_div(all_rows, enough_tiles), least_points / row.points);
  const std::int64_t preferred_tile_bytes = has_transform(kernel) ? transform_tile_bytes : reduction_tile_bytes;
  const std::int64_t cached = row.bytes == 0 ? least_points / row.points : preferred_tile_bytes / row.bytes;
  const std::int64_t most_rows = std::max<std::int64_t>(1, max_tile_bytes / std::max<std::int64_t>(row.bytes, 1));

  std::vector<std::int64_t> steps(batch.size(), 1);
  const auto grow = [&](std::size_t i, std::int64_t wanted, std::int64_t row_limit) {
    const std::int64_t others = element_count(steps) / steps[i];
    steps[i] = std::max(steps[i], std::min({wanted, batch[i].extent, row_limit / others}));
  };
  // Whole cache lines come first, then tiles that fill the cache.
  for (const std::size_t i : order)
    grow(i, static_cast<std::int64_t>(least_run_bytes / std::max(strides[i], 1.0)), most_rows);
  std::stable_partition(order.begin(), order.end(), [&](std::size_t i) { return !drives_lookup(kernel, batch[i]); });
  for (const std::size_t i : order) grow(i, batch[i].extent, std::min(shared_out, cached));

  // A short last tile costs a transform as much as a whole one.
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::int64_t even = ceil_div(batch[i].extent, ceil_div(batch[i].extent, steps[i]));
    steps[i] = std::min(steps[i], even >= 16 ? ceil_div(even, 16) * 16 : even);
  }
  return steps;
}

}  // namespace

Tiling tile_batch(Kernel& kernel, int& next_id) {
  for (std::size_t at = kernel.batch.size(); at-- > 0;) uncrop(kernel, at, next_id);
  const std::vector<Index*> indices = indices_of(kernel);
  Variables batch = kernel.batch;
  simplify_loops(batch, indices, next_id);
  std::stable_partition(batch.begin(), batch.end(), [&](Variable variable) { return drives_lookup(kernel, variable); });
  if (kernel.accumulation) batch.push_back(kernel.accumulation->serial);

  const std::vector<std::int64_t> steps = choose_steps(kernel, batch);
  Tiling tiling;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Variable number{next_id++, ceil_div(batch[i].extent, steps[i])};
    const Variable step{next_id++, steps[i]};
    tiling.push_back({number, step, batch[i].extent});
    for (Index* index : indices) *index = substitute(*index, batch[i], Index(number) * steps[i] + step);
  }
  return tiling;
}

int first_free_id(const Kernel& kernel) {
  int id = kernel.accumulation ? kernel.accumulation->serial.id + 1 : 0;
  const auto pass = [&](const Variables& variables) {
    for (const Variable variable : variables) id = std::max(id, variable.id + 1);
  };
  pass(kernel.batch);
  pass(kernel.sink.axes);
  for (const Phase& phase : kernel.phases) {
    pass(phase.axes);
    if (const auto* reduction = std::get_if<Reduction>(&phase.work)) pass(reduction->over);
  }
  return id;
}

}  // namespace wavefuse::core::cpu
