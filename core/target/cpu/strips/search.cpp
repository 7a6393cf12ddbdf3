#include "target/cpu/strips/search.hpp"

#include <cmath>

#include "target/cpu/strips/instruction_set.hpp"

namespace wavefuse::core::cpu {
namespace {

constexpr int least_columns = 128;

// The first place of a NaN or of the value.
int find_first(const float* row, int count, float value) {
  constexpr int group = 32;
  const auto is_sought = [&](int i) { return row[i] == value || std::isnan(row[i]); };
  int first = 0;
  for (; first + group <= count; first += group) {
    int found = 0;
#pragma GCC unroll 1
    for (int i = 0; i < group; ++i) found += is_sought(first + i) ? 1 : 0;
    if (found > 0) break;
  }
  while (!is_sought(first)) ++first;
  return first;
}

}  // namespace

std::optional<Search> Search::of(const Nest& nest, const Variables& loops, const StripShape& shape) {
  if (nest.fold != ReduceOp::max || nest.stores.size() != 1 || shape.columns < least_columns ||
      depends_on(nest.stores[0].offset, shape.column))
    return std::nullopt;
  const auto* rank = nest.program[nest.stores[0].value].as<code::Apply>();
  if (rank == nullptr || rank->op != ScalarOp::ranked) return std::nullopt;
  const auto* cast = nest.program[rank->args[0]].as<code::Apply>();
  if (cast == nullptr || cast->op != ScalarOp::cast) return std::nullopt;
  const ValueId value = cast->args[0];
  if (nest.program[value].dtype != DType::float32 || !values_varying_with(nest.program, {shape.column})[value])
    return std::nullopt;
  return Search({.program = {nest.program.begin(), nest.program.begin() + value + 1}, .buffer = nest.buffer}, loops,
                shape);
}

Search::Search(const Nest& values, const Variables& loops, const StripShape& shape)
    : shape_(shape),
      values_(values, loops, shape),
      searched_(values.program.size() - 1),
      largest_(fold_loop(ReduceOp::max, DType::float32)),
      find_(fastest<find_first>()) {}

void Search::run(const StripProgram& whole, Frame& frame, Block strip) const {
  // The two programs share the registers.
  values_.prepare(frame, strip);
  values_.run(frame, strip);
  std::array<int, strip_capacity / least_columns> winners;
  for (std::int64_t row = 0; row < strip.rows; ++row) {
    const float* values = reinterpret_cast<const float*>(frame.values[searched_]) + row * strip.columns;
    double most = -HUGE_VAL;
    largest_(
        {reinterpret_cast<std::byte*>(&most), {}, reinterpret_cast<const std::byte*>(values), {}, 1, strip.columns});
    winners[row] = find_(values, strip.columns, static_cast<float>(most));
  }

  whole.prepare(frame, {});
  const auto move = [&](int rows, int columns) {
    if (rows != 0) frame.at[shape_.row.id] += rows;
    frame.at[shape_.column.id] += columns;
  };
  for (int row = 0; row < strip.rows; ++row) {
    move(row, winners[row]);
    whole.run(frame, {});
    move(-row, -winners[row]);
  }
}

}  // namespace wavefuse::core::cpu
