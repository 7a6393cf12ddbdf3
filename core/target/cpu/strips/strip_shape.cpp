// Costs are rough cycle counts for each point.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "target/cpu/strips/strip.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr double cache_line = 64;

// How an index moves along one loop.
struct Motion {
  double stride = 0;
  double run = std::numeric_limits<double>::infinity();
};

struct LoopAccess {
  std::vector<Motion> motions;  // for each loop, then for none
  double bytes;                 // of an element, or 0 for an index that addresses nothing
  double line_cost;
  bool folds = false;
};

// The cache lines that `count` pieces of `lines` each touch, when they are `stride` bytes apart.
double lines_touched(double lines, double count, double stride) {
  return std::min(std::ceil(lines) * count, lines + (count - 1) * stride / cache_line);
}

double access_cost(const LoopAccess& access, Motion row, double rows, Motion column, double columns) {
  const double points = rows * columns;
  if (column.run < 8 || row.run <= 1) return 20;
  double cost = 60 / column.run + (row.run < rows ? 60 / columns : 0);

  const bool dense = column.stride == 1 && (rows == 1 || row.stride == columns);
  const bool uniform = column.stride == 0 && row.stride == 0;
  if (!dense && !uniform) cost += 8 / columns + (std::abs(column.stride) <= 1 ? 0.2 : 1);

  if (access.folds && column.stride == 0) cost += 40 / columns;

  std::pair near{std::abs(column.stride) * access.bytes, columns};
  std::pair far{std::abs(row.stride) * access.bytes, rows};
  if (far < near) std::swap(near, far);
  const double lines = lines_touched(access.bytes / cache_line, near.second, near.first);
  return cost + access.line_cost * lines_touched(lines, far.second, far.first) / points;
}

std::vector<LoopAccess> accesses_of(const Nest& nest, const Variables& loops) {
  std::vector<std::vector<bool>> varying;
  for (const Variable loop : loops) varying.push_back(values_varying_with(nest.program, {loop}));

  std::vector<LoopAccess> accesses;
  const auto add = [&](const Index& index, BufferId buffer, std::int64_t bytes) {
    LoopAccess& access = accesses.emplace_back(LoopAccess{{}, static_cast<double>(bytes), buffer < 0 ? 2.0 : 8.0});
    for (std::size_t i = 0; i < loops.size(); ++i) {
      access.motions.push_back({typical_stride(index, loops[i]), linear_run(index, loops[i], varying[i])});
    }
    access.motions.emplace_back();
  };
  for (const Instruction& instruction : nest.program) {
    if (const auto* load = instruction.as<code::Load>()) {
      add(load->offset, load->buffer, size_of(instruction.dtype));
    } else {
      for_each_index(instruction, [&](const Index& index) { add(index, 0, 0); });
    }
  }
  for (const Store& store : nest.stores) {
    add(store.offset, nest.buffer, size_of(nest.program[store.value].dtype));
    accesses.back().folds = nest.fold.has_value();
  }
  return accesses;
}

// The size of nearly equal pieces of at most `limit`, in whole vectors where it can be.
int piece_size(std::int64_t extent, std::int64_t limit) {
  const std::int64_t even = ceil_div(extent, ceil_div(extent, limit));
  return static_cast<int>(std::min({extent, limit, ceil_div(even, 16) * 16}));
}

}  // namespace

StripShape choose_strip_shape(const Nest& nest, const Variables& loops) {
  const std::vector<LoopAccess> accesses = accesses_of(nest, loops);
  const double strip_cost = 25.0 * static_cast<double>(nest.program.size() + 5);
  // Loads and selections mostly hand on values where they lie, and so fill no registers.
  const auto computed =
      std::ranges::count_if(nest.program, [](const Instruction& each) { return each.as<code::Apply>() != nullptr; });
  const int capacity = computed <= 8 ? long_strip : usual_strip;
  StripShape best;
  double least = std::numeric_limits<double>::infinity();

  const auto consider = [&](std::size_t row, std::size_t column, std::int64_t column_limit) {
    StripShape shape;
    shape.column = loops[column];
    shape.columns = piece_size(shape.column.extent, column_limit);
    if (row < loops.size()) {
      shape.row = loops[row];
      shape.rows = piece_size(shape.row.extent, capacity / shape.columns);
      if (shape.rows == 1) return;
    }
    double cost = strip_cost / (shape.rows * shape.columns);
    for (const LoopAccess& access : accesses) {
      cost += access_cost(access, access.motions[row], shape.rows, access.motions[column], shape.columns);
    }
    // Of shapes that cost the same, the first tried has the innermost loops.
    if (cost < least * 0.99) {
      least = cost;
      best = shape;
    }
  };
  for (std::size_t column = loops.size(); column-- > 0;) {
    const auto is_in_place = [&](const LoopAccess& access) {
      return access.motions[column].run >= long_strip && std::abs(access.motions[column].stride) <= 1;
    };
    consider(loops.size(), column,
             computed == 0 && std::ranges::all_of(accesses, is_in_place) ? strip_capacity : capacity);
    for (std::size_t row = loops.size(); row-- > 0;) {
      if (row == column) continue;
      for (const std::int64_t limit : {std::int64_t{256}, std::int64_t{32}, capacity / loops[row].extent}) {
        if (limit > 1) consider(row, column, limit);
      }
    }
  }
  return best;
}

}  // namespace wavefuse::core::cpu
