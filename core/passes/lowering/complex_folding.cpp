// The middle pass of a long filter would read the filter down its columns, and so take several short rows to a block.
// With a copy of the filter in the pass's own order, it takes one long row, and leaves the outer passes little to do.
#include "ir/ops/fft.hpp"
#include "passes/lowering/fft_recipes.hpp"
#include "passes/lowering/folding.hpp"
#include "passes/rewrite.hpp"

namespace wavefuse::core {
namespace {

// Whether an outer pass of that many points gives its threads enough to load, in one round or in two.
bool fills_rounds(std::int64_t points) { return (points >= 12 && points < 32) || points >= 128; }

class ComplexFolding final : public Folding {
 public:
  ComplexFolding(Builder& builder, std::int64_t rows) : builder_(builder), rows_(rows) {}

  NodeId forward(NodeId x) override { return forward_in_rows(builder_, x, builder_[x].rank() - 1, rows_, plain()); }
  NodeId inverse(NodeId x) override { return inverse_from_rows(builder_, x, builder_[x].rank() - 2, plain()); }

  NodeId fold(NodeId x) override {
    const int axis = builder_[x].rank() - 1;
    if (axis < 0) return x;
    if (builder_[x].shape.back() == 1) return bins_in_rows(builder_, x, axis, 1);
    return materialize(builder_, bins_in_rows(builder_, x, axis, rows_), "it is put in the order of the middle pass");
  }

 private:
  AxisTransform plain() const {
    return [this](NodeId x, int axis, bool back) {
      return builder_.fft(x, back ? FftKind::inverse : FftKind::forward, {axis});
    };
  }

  Builder& builder_;
  std::int64_t rows_;
};

}  // namespace

std::int64_t complex_columns(std::int64_t length, std::int64_t element, const Target& target) {
  const TileBudget& budget = target.budget;
  if (length * element <= budget.most || largest_prime_factor(length) > *target.transforms.largest_radix) return 0;
  // Four blocks of the middle pass share a multiprocessor, unless the outer passes need it to take more.
  const std::int64_t most_rows = budget.preferred / budget.segment;
  const std::int64_t usual = budget.preferred / 2 / element;
  const std::int64_t most_columns = length > most_rows * usual ? 2 * usual : usual;
  for (std::int64_t rows = ceil_div(length, most_columns); rows <= most_rows; rows++) {
    if (length % rows == 0 && fills_rounds(rows)) return length / rows;
  }
  return 0;
}

std::unique_ptr<Folding> complex_folding(Builder& builder, std::int64_t length, std::int64_t columns) {
  return std::make_unique<ComplexFolding>(builder, length / columns);
}

}  // namespace wavefuse::core
