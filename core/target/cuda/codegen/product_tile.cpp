#include "target/cuda/codegen/product_tile.hpp"

#include <algorithm>

#include "ir/site.hpp"

namespace wavefuse::core {
namespace {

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

// A warp's sums take at most 64 registers.
ProductTile tile_for_warps(const MatrixProduct& product, const Target& target) {
  const auto& [batch, rows, columns, terms, left, right] = product;
  const std::int64_t sum_bytes = product.sum_bytes();
  // A warp with twice the rows loads fewer factors for each product, which pays if such tiles still fill the device.
  const bool is_large = sum_bytes == 4 && rows > 96 && columns > 96 && terms >= 128 &&
                        batch * ceil_div(rows, 128) * ceil_div(columns, 128) >= 4 * target.processors;
  ProductTile tile{};
  tile.down = best_cover(rows, 16, is_large ? 4 : 2, rows > 64 && rows <= 96 ? 3 : 2);
  tile.across = best_cover(columns, 8, sum_bytes > 8 ? 2 : 4, sum_bytes > 4 && tile.down.warps > 1 ? 2 : 4);
  // Deeper tiles take registers, which are better spent on another block, unless the sum is long.
  const bool is_short = terms <= 256;
  tile.depth = sum_bytes == 8 && !is_short ? 16 : 8;
  const bool is_light = sum_bytes == 4 && (tile.threads() >= 128 || tile.down.pieces * tile.across.pieces <= 4);
  const int threads = is_large ? 512 : is_light ? 768 : is_short ? 384 : 256;
  tile.resident = std::clamp<std::int64_t>(threads / tile.threads(), 1, 16);
  return tile;
}

// Loads set the pace, so a turn takes a whole cache line of each row.
ProductTile tile_for_float64(const MatrixProduct& product) {
  ProductTile tile{};
  tile.down = best_cover(product.rows, 16, 2, product.rows > 64 && product.rows <= 96 ? 3 : 2);
  // With few rows, narrower warps leave registers for the loads that are under way.
  const bool is_flat = tile.down.warps == 1;
  tile.across = best_cover(product.columns, 8, is_flat ? 2 : 4, is_flat ? 4 : 2);
  tile.depth = product.terms > 8 ? 16 : 8;
  tile.resident = std::max<std::int64_t>((is_flat && tile.across.warps > 2 ? 512 : 384) / tile.threads(), 1);
  return tile;
}

// Four warps, whose sums and partial sums take at most 64 registers each.
ProductTile tile_for_group(const MatrixProduct& product, std::int64_t most_sums, std::int64_t depth) {
  const std::int64_t parts = product.sum_bytes() / 4;
  const std::int64_t pieces = ceil_div(product.columns, 8 * ceil_div(product.columns, 2 * most_sums / parts));
  const std::int64_t fetched = depth * (64 * size_of(product.left) + 8 * pieces * size_of(product.right)) / 512;
  const std::int64_t for_addresses = depth < 32 ? 28 : 48;
  const std::int64_t registers = 8 * pieces * parts + depth * size_of(product.left) / 4 + fetched + for_addresses;
  return {{4, 1, 64}, {1, pieces, 8 * pieces}, depth, 512 / (ceil_div(registers, 8) * 8), true};
}

// A block waits for much of each turn, so its neighbours on the multiprocessor slow it only a little. In no unit.
double time_of(const MatrixProduct& product, const ProductTile& tile, const Target& target) {
  const MatrixProduct own = tile.transposed ? product.transposed() : product;
  const std::int64_t rows = tile.down.length * part_count(own.left);
  const std::int64_t columns = tile.across.length * part_count(own.right);
  const std::int64_t work = rows * columns / 128 + (rows + columns) / 3;  // products and loads, for one term
  const std::int64_t block = ceil_div(own.terms, tile.depth) * (1280 + tile.depth * work) + 1280 + 24 * work;
  const std::int64_t each = ceil_div(count_blocks(product, tile), target.processors);
  return static_cast<double>(block) * static_cast<double>(each + 4 * ceil_div(each, tile.resident));
}

}  // namespace

std::int64_t count_blocks(const MatrixProduct& product, const ProductTile& tile) {
  const MatrixProduct own = tile.transposed ? product.transposed() : product;
  return own.batch * ceil_div(own.rows, tile.down.length) * ceil_div(own.columns, tile.across.length);
}

ProductTile choose_tile(const MatrixProduct& product, const Target& target) {
  if (product.left == DType::float64 && product.right == DType::float64) return tile_for_float64(product);
  if (target.arch != 90 || is_double(product.left) || std::max(product.rows, product.columns) <= 32)
    return tile_for_warps(product, target);
  std::vector<ProductTile> tiles;
  for (const bool transposed : {false, true}) {
    for (const std::int64_t most_sums : {64, 32}) {
      for (const std::int64_t depth : {16, 8, 32}) {
        ProductTile tile = tile_for_group(transposed ? product.transposed() : product, most_sums, depth);
        tile.transposed = transposed;
        if (tile.resident > 1) tiles.push_back(tile);
      }
    }
  }
  return std::ranges::min(tiles, {}, [&](const ProductTile& tile) { return time_of(product, tile, target); });
}

std::int64_t products_at_once(const NodeView& view, const Target& target) {
  const Sizes sizes = sizes_of(view.node.shape);
  const std::int64_t rows = sizes[sizes.size() - 2];
  const MatrixProduct product{element_count(sizes) / rows / sizes.back(),
                              rows,
                              sizes.back(),
                              view.arg(0).shape.back().value(),
                              view.arg(0).dtype,
                              view.arg(1).dtype};
  const ProductTile tile = choose_tile(product, target);
  return tile.resident * target.processors / count_blocks(product, tile);
}

}  // namespace wavefuse::core
