// See device/contract.cuh for the method.
#include "ir/ops/contract.hpp"

#include "target/cuda/codegen/product_tile.hpp"
#include "target/cuda/codegen/step_code.hpp"
#include "target/cuda/codegen/step_writer.hpp"

namespace wavefuse::core {
namespace {

// The instruction that device/warp_groups.cuh takes.
void write_group_product(Source& source, std::int64_t columns) {
  const std::int64_t sums = columns / 2;
  std::string places;
  std::string operands;
  for (std::int64_t i = 0; i < sums; i++) {
    places += fmt::format("{}%{}", i > 0 ? ", " : "", i);
    operands += fmt::format("{}\"+f\"(d[{}])", i > 0 ? ", " : "", i);
  }
  source.open("const auto multiply = [](auto& d, const auto& a, long long b, int keeps, auto sign)");
  source.line(R"(asm volatile("{{ .reg .pred p; setp.ne.b32 p, %{}, 0; ")", sums + 5);
  source.line(R"(  "wgmma.mma_async.sync.aligned.m64n{}k8.f32.tf32.tf32 {{{}}}, ")", columns, places);
  source.line(R"(  "{{%{}, %{}, %{}, %{}}}, %{}, p, %{}, 1; }}")", sums, sums + 1, sums + 2, sums + 3, sums + 4,
              sums + 6);
  source.line("  : {}", operands);
  source.line(R"(  : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"(keeps), "n"(decltype(sign)::value));)");
  source.close(1, ";");
}

// Two pairs of tiles, which the sums then replace.
std::int64_t shared_bytes(const MatrixProduct& product, const ProductTile& tile, bool along_n, const Target& target) {
  const bool splits = !is_double(product.left) && target.arch >= 80;
  const auto factor_bytes = [&](std::int64_t rows, DType dtype, bool is_split) {
    const std::int64_t values = std::max((rows + 8) * (tile.depth + 4), is_split ? 2 * rows * tile.depth : 0);
    return ceil_div(values * size_of(dtype), 32 * tile.depth) * 32 * tile.depth;
  };
  return std::max(2 * (factor_bytes(tile.down.length, product.left, splits && !tile.by_groups) +
                       factor_bytes(tile.across.length, product.right, splits)),
                  (tile.down.length + (along_n ? 0 : 4)) * (tile.across.length + 1) * product.sum_bytes());
}

GeneratedStep generate_contract(const Plan& plan, const FusedStep& step) {
  const Sizes sizes = sizes_of(step.sink.axes);
  const int rank = static_cast<int>(sizes.size());
  const Sizes batch_sizes(sizes.begin(), sizes.end() - 2);
  const MatrixProduct whole{element_count(batch_sizes),        sizes[rank - 2],        sizes[rank - 1],
                            step.inputs[0].axes.back().extent, step.inputs[0].dtype(), step.inputs[1].dtype()};
  const ProductTile tile = choose_tile(whole, plan.target);
  const MatrixProduct product = tile.transposed ? whole.transposed() : whole;
  const Variable batch{0, product.batch};
  const Variable row{1, product.rows};
  const Variable column{2, product.columns};
  const Variable term{3, product.terms};
  const auto at = [&](Variable first, Variable second) {
    Indices all = unflatten(batch, batch_sizes);
    all.insert(all.end(), {first, second});
    return all;
  };

  const int left = tile.transposed ? 1 : 0;
  const bool along_a = runs_along(plan, step.inputs[left], rank - 1, rank - 2);
  const bool along_b = runs_along(plan, step.inputs[1 - left], rank - 1, rank - 2);
  const bool along_n = runs_along(plan, step.sink, rank - 1 - left, rank - 2 + left);

  StepWriter out(plan, step, std::max({batch.extent, row.extent, column.extent, term.extent}));
  out.prefetcher("a", left, {batch, row, term}, at(row, term), along_a);
  out.prefetcher("b", 1 - left, {batch, column, term}, at(column, term), along_b);
  out.writer("write", {batch, row, column}, tile.transposed ? at(column, row) : at(row, column));
  if (tile.by_groups) write_group_product(out.source(), tile.across.length);
  const std::string rows = out.number(row.extent);
  const std::string columns = out.number(column.extent);
  out.source().line("contract<ProductTile<{}, {}, {}, {}, {}, {}>, {}, {}, {}, {}>({}, {}, {}, a, b, write, {});",
                    tile.down.warps, tile.across.warps, tile.down.pieces, tile.across.pieces, tile.depth,
                    tile.by_groups, !is_double(step.dtype), along_a, along_b, along_n, rows, columns,
                    out.number(term.extent), tile.by_groups ? "multiply" : "nullptr");
  return {{std::move(out).finish("contract.cuh", count_blocks(whole, tile), static_cast<int>(tile.threads()),
                                 static_cast<int>(tile.resident), shared_bytes(product, tile, along_n, plan.target))}};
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
