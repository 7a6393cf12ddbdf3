// See device/contract.cuh for the method.
#include "ir/ops/contract.hpp"

#include "target/cuda/codegen/step_code.hpp"
#include "target/cuda/codegen/step_writer.hpp"

namespace wavefuse::core {
namespace {

// How a block covers one axis of the result: so many warps, of so many pieces each.
struct Cover {
  std::int64_t warps;
  std::int64_t pieces;
  std::int64_t length;
};

// A wider tile wastes more at the end of the axis, and loads the other factor less often.
Cover best_cover(std::int64_t count, std::int64_t piece, std::int64_t most_pieces, std::int64_t most_warps) {
  const auto cost = [&](const Cover& cover) {
    return ceil_div(count, cover.length) * (cover.length + 16 + 4 * cover.warps);
  };
  Cover best{1, 1, piece};
  for (std::int64_t warps = 1; warps <= most_warps; warps++) {
    for (std::int64_t pieces = 1; pieces <= most_pieces; pieces++) {
      const Cover cover{warps, pieces, warps * pieces * piece};
      if (cost(cover) < cost(best)) best = cover;
    }
  }
  return best;
}

GeneratedStep generate_contract(const Plan& plan, const FusedStep& step) {
  const Sizes sizes = sizes_of(step.sink.axes);
  const int rank = static_cast<int>(sizes.size());
  const Sizes batch_sizes(sizes.begin(), sizes.end() - 2);
  const Variable batch{0, element_count(batch_sizes)};
  const Variable row{1, sizes[rank - 2]};
  const Variable column{2, sizes[rank - 1]};
  const Variable term{3, step.inputs[0].axes.back().extent};
  const auto at = [&](Variable first, Variable second) {
    Indices all = unflatten(batch, batch_sizes);
    all.insert(all.end(), {first, second});
    return all;
  };

  // A warp's sums take at most 64 registers.
  const std::int64_t sum_bytes = size_of(step.dtype);
  // A warp with twice the rows splits fewer factors for each product, which pays if such tiles still fill the device.
  const bool is_large =
      step.dtype == DType::float32 && row.extent > 96 && column.extent > 96 && term.extent >= 128 &&
      batch.extent * ceil_div(row.extent, 128) * ceil_div(column.extent, 128) >= 4 * plan.target.processors;
  const Cover down = best_cover(row.extent, 16, is_large ? 4 : 2, row.extent > 64 && row.extent <= 96 ? 3 : 2);
  const Cover across = best_cover(column.extent, 8, sum_bytes > 8 ? 2 : 4, sum_bytes > 4 && down.warps > 1 ? 2 : 4);
  // A short sum gains more from a third block on the multiprocessor than from deeper tiles.
  const bool is_short = term.extent <= 256;
  const std::int64_t depth = term.extent <= 8 || sum_bytes > 8 || (sum_bytes == 8 && is_short) ? 8 : 16;
  const int threads = static_cast<int>(32 * down.warps * across.warps);

  const bool along_a = runs_along(plan, step.inputs[0], rank - 1, rank - 2);
  const bool along_b = runs_along(plan, step.inputs[1], rank - 1, rank - 2);
  const bool along_n = runs_along(plan, step.sink, rank - 1, rank - 2);
  const auto factor_bytes = [&](std::size_t input, std::int64_t rows) {
    const bool is_split = !is_double(step.dtype) && plan.target.arch >= 80;
    return std::max((rows + 8) * (depth + 4), is_split ? 2 * rows * depth : 0) * size_of(step.inputs[input].dtype());
  };
  const std::int64_t shared = std::max(2 * (factor_bytes(0, down.length) + factor_bytes(1, across.length)),
                                       (down.length + (along_n ? 0 : 4)) * (across.length + 1) * sum_bytes);

  StepWriter out(plan, step, std::max({batch.extent, row.extent, column.extent, term.extent}));
  out.prefetcher("a", 0, {batch, row, term}, at(row, term));
  out.prefetcher("b", 1, {batch, column, term}, at(column, term));
  out.writer("write", {batch, row, column}, at(row, column));
  const std::string rows = out.number(row.extent);
  const std::string columns = out.number(column.extent);
  out.source().line("contract<ProductTile<{}, {}, {}, {}, {}>, {}, {}, {}, {}>({}, {}, {}, a, b, write);", down.warps,
                    across.warps, down.pieces, across.pieces, depth, !is_double(step.dtype), along_a, along_b, along_n,
                    rows, columns, out.number(term.extent));
  const std::int64_t blocks = batch.extent * ceil_div(row.extent, down.length) * ceil_div(column.extent, across.length);
  const int usual_threads = sum_bytes == 4 && threads >= 128 ? 768 : is_short ? 384 : 256;  // on a multiprocessor
  const int resident = std::clamp((is_large ? 512 : usual_threads) / threads, 1, 16);
  return {{std::move(out).finish("contract.cuh", blocks, threads, resident, shared)}};
}

// With fewer rows or columns, a plain reduction reads the large factor little more than once.
bool fills_tensor_cores(const NodeView& view) {
  const Sizes sizes = sizes_of(view.node.shape);
  const auto [fewer, more] = std::minmax(sizes[sizes.size() - 2], sizes.back());
  return fewer >= 4 && fewer * more >= 128 && view.arg(0).shape.back().value() >= 4;
}

}  // namespace

const StepCode contract_step{.fused = generate_contract, .suits = fills_tensor_cores};

}  // namespace wavefuse::core
