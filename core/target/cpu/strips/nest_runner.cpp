#include "target/cpu/strips/nest_runner.hpp"

#include <algorithm>

namespace wavefuse::core::cpu {

Variables NestRunner::variables_of(const Nest& nest, const Tiling& tiling) {
  Variables variables;
  for (const TiledVariable& tiled : tiling) variables.push_back(tiled.step);
  if (!nest.serial) variables.pop_back();
  variables.insert(variables.end(), nest.axes.begin(), nest.axes.end());
  std::erase_if(variables, [](Variable variable) { return variable.extent == 1; });
  return variables;
}

NestRunner::NestRunner(const Nest& nest, const Tiling& tiling)
    : shape_(choose_strip_shape(nest, variables_of(nest, tiling))),
      program_(nest, variables_of(nest, tiling), shape_),
      search_(Search::of(nest, variables_of(nest, tiling), shape_)),
      streams_(nest.streams),
      cuts_strips_(shape_.rows * shape_.columns >= short_strip && program_.gates().change_along_rows()) {
  for (const Variable variable : variables_of(nest, tiling)) {
    Loop& loop = loops_.emplace_back(Loop{variable});
    if (variable == shape_.row) loop.stride = shape_.rows;
    if (variable == shape_.column) loop.stride = shape_.columns;
    for (const TiledVariable& tiled : tiling) {
      if (tiled.step == variable) loop.tiled = tiled;
    }
  }
}

void NestRunner::run(Frame& frame) const {
  program_.prepare(frame, {shape_.rows, shape_.columns});
  run_from(0, frame, {});
  if (streams_) finish_streaming();
}

// A strip that holds the edge of a join would compute and copy both sides throughout.
void NestRunner::run_in_parts(Frame& frame, Block strip) const {
  std::int64_t& column = frame.at[shape_.column.id];
  const std::int64_t first = column;
  for (Block part = strip; strip.columns > 0; column += part.columns, strip.columns -= part.columns) {
    part.columns = program_.gates().columns_alike(frame, strip);
    program_.run(frame, part);
  }
  column = first;
}

void NestRunner::run_from(std::size_t depth, Frame& frame, Block strip) const {
  if (depth == loops_.size() && search_) return search_->run(program_, frame, strip);
  if (depth == loops_.size()) return cuts_strips_ ? run_in_parts(frame, strip) : program_.run(frame, strip);
  const auto& [variable, stride, tiled] = loops_[depth];
  std::int64_t end = variable.extent;
  if (tiled) end = std::min(end, tiled->extent - frame.at[tiled->number.id] * variable.extent);
  for (std::int64_t at = 0; at < end; at += stride) {
    frame.at[variable.id] = at;
    const auto count = static_cast<int>(std::min<std::int64_t>(stride, end - at));
    if (variable.id == shape_.row.id) strip.rows = count;
    if (variable.id == shape_.column.id) strip.columns = count;
    run_from(depth + 1, frame, strip);
  }
}

}  // namespace wavefuse::core::cpu
