#include "common/plugin.hpp"

namespace wavefuse::plugins {

struct Bin {
  static constexpr auto doc = "Sum the first input's values by the bin numbers in the second, as numpy.bincount does.";
  Param<int64_t> count{
      "count", required, "The number of bins. Values whose bin is outside are dropped.", {.primary = true, .min = 1}};

  Array operator()(Array values, Array bins) const {
    const Extent value_count = reshape(values, {-1}).size(0);
    const Extent bin_count = reshape(bins, {-1}).size(0);
    // Inputs of one size pair up in C order, whatever their shapes. Others broadcast.
    if (value_count.known() && bin_count.known() && value_count.value() == bin_count.value()) {
      bins = reshape(bins, values.shape());
    }
    return with_quantity(scatter(values, bins, count), values.quantity());
  }
};
WAVEFUSE_PLUGIN(stage<Bin>("bin"))

}  // namespace wavefuse::plugins
