#include "stages/common/shapes.hpp"
#include "stages/statistics/exact_sums.hpp"

namespace wavefuse::plugins {

struct Bin {
  static constexpr auto doc = "Sum the first input's values by the bin numbers in the second, as numpy.bincount does.";
  Param<int64_t> count{
      "count", required, "The number of bins. Values whose bin is outside are dropped.", {.primary = true, .min = 1}};
  Param<optional<Axes>> axes{"axes", {}, "The axes to sum over. The others stay, before the bins. The default is all."};

  Array operator()(Array values, Array bins) const {
    if (axes) return with_quantity(by_rows(values, bins), values.quantity());
    const Extent value_count = reshape(values, {-1}).size(0);
    const Extent bin_count = reshape(bins, {-1}).size(0);
    // Inputs of one size pair up in C order, whatever their shapes. Others broadcast.
    if (value_count.known() && bin_count.known() && value_count.value() == bin_count.value()) {
      bins = reshape(bins, values.shape());
    }
    warn_if_sum_rounds(values, all_axes(values));
    return with_quantity(scatter(values, bins, count), values.quantity());
  }

  // Each row has bins of its own, which follow those of the row before.
  Array by_rows(Array values, Array bins) const {
    require_real(bins, "bin", "bin numbers are real");
    const Array both = values * bins;
    const Axes over = both.resolve(*axes);
    warn_if_sum_rounds(broadcast(values, both.shape()), over);
    Axes kept = all_axes(both);
    std::erase_if(kept, [&](int axis) { return std::ranges::count(over, axis) != 0; });
    Array row = 0;
    Extent total = count;
    Shape shape;
    for (const int axis : kept) {
      row = row * both.size(axis) + index(both, axis);
      total = total * shape.emplace_back(both.size(axis));
    }
    shape.emplace_back(count);
    const Array own = floor(widened(bins));
    const Array sums = scatter(values, where(own >= 0 && own < count, own + row * count, -1), total.value());
    Array result = reshape(sums, shape);
    for (int i = 0; i < std::ssize(kept); ++i) result = with_axis(result, i, both.axis(kept[i]));
    return result;
  }
};
WAVEFUSE_PLUGIN(stage<Bin>("bin"))

}  // namespace wavefuse::plugins
