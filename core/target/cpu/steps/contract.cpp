// Matrix products, a tile at a time, with the maps and views before and after them.
#include "ir/ops/contract.hpp"

#include <cstring>

#include "target/cpu/frame_layout.hpp"
#include "target/cpu/product/multiply.hpp"
#include "target/cpu/product/tiled_product.hpp"

namespace wavefuse::core::cpu {
namespace {

class ProductRunner {
 public:
  explicit ProductRunner(TiledProduct product)
      : product_(std::move(product)),
        layout_(product_.variable_count, 3, product_.slot_bytes),
        left_(layout_.compile(product_.left.nest, product_.left.tiling)),
        right_(layout_.compile(product_.right.nest, product_.right.tiling)),
        sink_(layout_.compile(product_.sums.nest, product_.sums.tiling)),
        multiply_(product_loop(product_.left.dtype)),
        numbers_{product_.batch.outer.number, product_.rows.outer.number, product_.columns.outer.number} {}

  std::int64_t scratch_bytes(int threads) const { return layout_.scratch_bytes(threads, numbers_); }

  void operator()(Run& run) const {
    run.pool.for_each(point_count(numbers_), [&](std::int64_t tile, int worker) {
      Frame& frame = layout_.frame_of(run, worker);
      frame.go_to(tile, numbers_);
      const Variable stretch = product_.terms.outer.number;
      for (frame.at[stretch.id] = 0; frame.at[stretch.id] < stretch.extent; ++frame.at[stretch.id]) {
        if (frame.at[stretch.id] == 0) clear_last_panel(frame);
        left_.run(frame);
        right_.run(frame);
        multiply(frame, frame.at[stretch.id] > 0);
      }
      sink_.run(frame);
    });
  }

 private:
  // What other steps left beyond the last column might be subnormal, which is slow.
  void clear_last_panel(const Frame& frame) const {
    const SlotMatrices& right = product_.right;
    const std::int64_t bytes = product_.columns.size_in(frame) * size_of(right.dtype);
    if (bytes % panel_bytes == 0) return;
    std::byte* panel = frame.address(right.slot) + bytes / panel_bytes * panel_bytes;
    for (std::int64_t row = product_.batch.tile_size() * product_.terms.tile_size(); row-- > 0;)
      std::memset(panel + row * right.strides.row * size_of(right.dtype), 0, panel_bytes);
  }

  void multiply(const Frame& frame, bool adds) const {
    const int left_parts = part_count(product_.left.dtype);
    const int right_parts = part_count(product_.right.dtype);
    const Strides strides = product_.left.strides;
    for (std::int64_t matrix = 0; matrix < product_.batch.size_in(frame); ++matrix) {
      const auto start = [&](const SlotMatrices& each) {
        return frame.address(each.slot) + matrix * each.matrix_stride * size_of(each.dtype);
      };
      multiply_({start(product_.left),
                 {strides.row * left_parts, strides.column * left_parts},
                 start(product_.right),
                 start(product_.sums),
                 product_.right.strides.row * right_parts,
                 product_.rows.size_in(frame) * left_parts,
                 product_.columns.size_in(frame) * right_parts,
                 product_.terms.size_in(frame),
                 adds});
    }
  }

  TiledProduct product_;
  FrameLayout layout_;
  NestRunner left_;
  NestRunner right_;
  NestRunner sink_;
  ProductLoop multiply_;
  Variables numbers_;  // of the tiles that threads share out
};

StepRunner product_runner(const FusedStep& step, const std::vector<Buffer>& buffers, int threads) {
  ProductRunner runner(tile_product(step, buffers));
  const std::int64_t scratch_bytes = runner.scratch_bytes(threads);
  return {std::move(runner), scratch_bytes};
}

bool fills_registers(const NodeView& view) {
  const int last = view.node.rank() - 1;
  const std::int64_t rows = length_of(view.node, last - 1);
  const std::int64_t columns = length_of(view.node, last);
  return length_of(view.arg(0), last) >= 4 && std::min(rows, columns) >= 2 && rows * columns >= 16;
}

}  // namespace

const StepCode contract_step{nullptr, fills_registers, product_runner};

}  // namespace wavefuse::core::cpu
