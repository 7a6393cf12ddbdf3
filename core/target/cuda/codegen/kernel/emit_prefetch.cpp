// A block asks the L2 cache for the data of one that will start soon.
#include "target/cuda/codegen/access.hpp"
#include "target/cuda/codegen/kernel/emit.hpp"

namespace wavefuse::core {

void Emitter::emit_prefetch() {
  constexpr double line_bytes = 128;
  const Phase& first = kernel_.phases.front();
  const Access load = main_load(plan_, first.program).value();
  const Variable dense = nearest(load.offset, first.axes).value();
  const double apart = distance(load.offset, dense) * static_cast<double>(load.element_bytes);
  const auto step = std::max<std::int64_t>(static_cast<std::int64_t>(line_bytes / apart), 1);
  Variables lines = first.axes;
  std::ranges::find(lines, dense)->extent = ceil_div(dense.extent, step);
  Work work = share_out(lines, {item_counter, block_.rows * point_count(lines)}, true);
  work.loops[dense.id] = work.loops[dense.id] * step;

  source_.open("");
  source_.line("const int later = block + {}, block = later;",
               source_.parameter(block_.resident * plan_.target.processors * 3 / 8, false));
  const int blocks = open_items(work);
  declare_row(work);
  source_.line("if (live) load_into_cache{};", address(source_.buffer(load.buffer), work.bind(load.offset)));
  source_.close(blocks + 1);
}

}  // namespace wavefuse::core
