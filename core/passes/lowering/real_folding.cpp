// Between a long real transform and its inverse, each bin needs its mirror image, which lies in another row of the last
// pass. So that pass takes the rows in pairs. It then fuses with the maps and the inverse's first pass, as it does for
// complex values.
//
// Of the M = rows * columns complex points, bin k is at row k % rows and column k / rows. One more row repeats the
// first from its second column on, and ends with bin M. Turning a pair of rows about then gives each bin's mirror
// image.
#include <bit>
#include <cmath>

#include "ir/ops/fft.hpp"
#include "passes/lowering/fft_recipes.hpp"
#include "passes/lowering/folding.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// Builds values whose last axis, of bins, has become three: the pair, the row within it, and the column.
class RealFolding final : public Folding {
 public:
  RealFolding(Builder& builder, std::int64_t points, std::int64_t columns)
      : builder_(builder), points_(points), columns_(columns), rows_(points / columns), pairs_(rows_ / 2 + 1) {}

  NodeId fold(NodeId x) override {
    if (builder_[x].rank() == 0) return x;
    if (builder_[x].shape.back() == 1) return reshaped(x, 1, {1, 1, 1});
    return in_pairs(swap_with_next(builder_, builder_.frame(x, last(x), rows_ + 1, rows_), last(x)));
  }

  NodeId forward(NodeId x) override {
    x = builder_.fft(reshaped(as_complex_pairs(builder_, x, last(x)), 1, {rows_, columns_}), FftKind::forward,
                     {last(x)});
    x = materialize(builder_, times(x, twiddles(builder_, x, rows_, columns_, points_)), too_long(points_));
    const int axis = last(x) - 1;
    const NodeId ones = builder_.broadcast(builder_.cast(builder_.scalar(1.0), builder_[x].dtype), {rows_, columns_});
    const NodeId shift =
        builder_.concat({ones, reshaped(roots_of_unity(builder_, x, columns_, columns_), 1, {1, columns_})}, 0);
    x = times(in_pairs(twice_over(builder_, x, axis)), in_pairs(shift));
    return times(untangled(builder_.fft(x, FftKind::forward, {last(x)}), false), builder_.scalar(0.5));
  }

  NodeId inverse(NodeId x) override {
    // The end bins' imaginary parts are ignored, as in NumPy.
    const NodeId ones =
        builder_.broadcast(builder_.cast(builder_.scalar(1.0), real_type(builder_[x].dtype)), {points_ - 1});
    x = builder_.map(WF_MAP_WHERE, {fold(builder_.pad(ones, 0, 1, 1)), x, builder_.map(WF_MAP_REAL, {x})});
    x = materialize(builder_, builder_.fft(untangled(x, true), FftKind::inverse, {last(x)}), too_long(points_));
    const int axis = last(x) - 2;
    const auto side = [&](int which) { return reshaped(builder_.slice(x, axis + 1, which, 1), 2, {columns_}); };
    x = builder_.concat({side(0), builder_.slice(side(1), axis, rows_ - pairs_, rows_ - pairs_, -1)}, axis);
    x = times(x, builder_.map(WF_MAP_CONJ, {twiddles(builder_, x, rows_, columns_, points_)}));
    return as_real_samples(builder_, reshaped(builder_.fft(x, FftKind::inverse, {axis}), 2, {points_}), axis);
  }

 private:
  int last(NodeId x) const { return builder_[x].rank() - 1; }
  NodeId times(NodeId a, NodeId b) { return builder_.map(WF_MAP_MULTIPLY, {a, b}); }

  // With these in the place of its last `count` axes.
  NodeId reshaped(NodeId x, int count, const Shape& axes) {
    Shape shape = builder_[x].shape;
    shape.insert(shape.erase(shape.end() - count, shape.end()), axes.begin(), axes.end());
    return builder_.reshape(x, shape);
  }

  // From rows and columns.
  NodeId in_pairs(NodeId x) {
    const int axis = last(x) - 1;
    x = reshaped(x, 1, {1, builder_[x].shape.back()});
    return builder_.concat({builder_.slice(x, axis, 0, pairs_), builder_.slice(x, axis, rows_, pairs_, -1)}, axis + 1);
  }

  // A bin's root is its row's times its column's, which take two small tables.
  NodeId untangled(NodeId x, bool inverse) {
    const NodeId turned = builder_.slice(builder_.slice(x, last(x), columns_ - 1, columns_, -1), last(x) - 1, 1, 2, -1);
    const NodeId mirror = builder_.map(WF_MAP_CONJ, {turned});
    const NodeId of_rows = in_pairs(reshaped(roots_of_unity(builder_, x, rows_ + 1, 2 * points_), 0, {1}));
    NodeId odd = builder_.map(WF_MAP_SUBTRACT, {x, mirror});
    for (const NodeId roots : {times(of_rows, builder_.scalar(std::complex<double>(0, -1))),
                               roots_of_unity(builder_, x, columns_, 2 * columns_)}) {
      odd = times(odd, inverse ? builder_.map(WF_MAP_CONJ, {roots}) : roots);
    }
    return builder_.map(WF_MAP_ADD, {builder_.map(WF_MAP_ADD, {x, mirror}), odd});
  }

  Builder& builder_;
  std::int64_t points_, columns_, rows_, pairs_;
};

}  // namespace

// For passes as equal as the fewest allow.
std::int64_t real_columns(std::int64_t length, std::int64_t element, const Target& target) {
  constexpr std::int64_t fewest = 16;
  const TileBudget& budget = target.budget;
  const std::int64_t points = length / 2;
  if (length % 2 != 0 || points * element <= budget.most ||
      largest_prime_factor(points) > *target.transforms.largest_radix) {
    return 0;
  }
  const std::int64_t longest = budget.most / budget.segment;
  const double passes = std::ceil(std::log2(static_cast<double>(length)) / std::log2(static_cast<double>(longest)));
  const double equal = std::pow(static_cast<double>(points), 1 / std::max(passes, 2.0));
  // Rows of whole cache lines are worth passes that differ more. So is a power of two, in a pass of two transforms.
  const auto cost = [&](std::int64_t columns) {
    const double imbalance = std::abs(std::log2(static_cast<double>(columns) / equal));
    if (std::has_single_bit(static_cast<std::uint64_t>(columns))) return imbalance;
    return imbalance + (columns % fewest == 0 ? 0.5 : 1.5);
  };
  std::int64_t best = 0;
  for (std::int64_t columns = fewest; columns <= longest / 2; columns++) {
    if (points % columns == 0 && (best == 0 || cost(columns) < cost(best))) best = columns;
  }
  return best;
}

std::unique_ptr<Folding> real_folding(Builder& builder, std::int64_t length, std::int64_t columns) {
  return std::make_unique<RealFolding>(builder, length / 2, columns);
}

}  // namespace wavefuse::core
