#include <string>

#include "stages/common/shapes.hpp"
#include "stages/statistics/exact_sums.hpp"
#include "wavefuse/sdk/order.hpp"

namespace wavefuse::plugins {

struct Reduce {
  static constexpr auto doc = "Combine the elements along some axes.";
  Param<std::string> op{
      "op",
      required,
      "How to combine them.",
      {.primary = true, .choices = {"sum", "mean", "min", "max", "rms", "std", "var", "median", "prod"}}};
  Param<Axes> axes{"axes", {-1}, "The axes to remove."};
  Param<bool> keepdims{"keepdims", false, "Keep those axes, with length 1."};
  Param<optional<double>> ddof{"ddof", {}, "For std and var: divide by the count less this. The default is 0."};

  Array operator()(Array x) const {
    if (ddof && op != "std" && op != "var") fail("'ddof' goes with std and var", "", "ddof");
    if (op == "sum") warn_if_sum_rounds(x, axes);
    const Quantity squared = x.quantity() == Quantity::amplitude ? Quantity::power : Quantity::unknown;
    const Array result = with_quantity(combined(x), op == "var" ? squared : x.quantity());
    return keepdims ? result : squeeze(result, axes);
  }

  Array combined(Array x) const {
    if (op == "sum") return sum(x, axes);
    if (op == "mean") return mean(x, axes);
    if (op == "rms") return sqrt(mean(abs2(x), axes));
    if (op == "var") return variance(x);
    if (op == "std") return sqrt(variance(x));
    if (op == "min" || op == "max") return op == "min" ? amin(x, axes) : amax(x, axes);
    x = op == "median" ? middle(x) : product(x);
    for (const int axis : axes) x = with_axis(x, axis, Axis());
    return x;
  }

  Array variance(Array x) const {
    Extent count = 1;
    for (const int axis : x.resolve(axes)) count = count * x.size(axis);
    const Array divisor = max(Array(count) - ddof.value_or(0), 0);
    if (count.known() || real_type(x.dtype()) == DType::float64) return sum(abs2(x - mean(x, axes)), axes) / divisor;
    // A pipe is read once. Twice the precision leaves room for the cancellation in this form.
    const Array squares = sum(abs2(widened(x)), axes) - abs2(sum(widened(x), axes)) / count;
    return cast(max(squares, 0) / divisor, DType::float32);
  }

  Array middle(Array x) const {
    Sizes box(x.rank(), 1);
    for (const int axis : x.resolve(axes)) {
      box[axis] = x.size(axis).value();
      if (box[axis] == 0) fail(text("there is no median along axis ", axis, ": ", x.describe()));
    }
    return median(x, box);
  }

  // One half times the other, until one element is left.
  Array product(Array x) const {
    x = cast(x, computing_type(x));
    for (const int axis : x.resolve(axes)) {
      if (x.size(axis).value() == 0) x = pad(x, axis, 0, 1) + 1;
      optional<Array> odd_ones;
      for (int64_t n = x.size(axis).value(); n > 0; n /= 2) {
        const auto times = [&](Array last) { return odd_ones ? *odd_ones * last : last; };
        if (n % 2 == 1) odd_ones = times(slice(x, axis, n - 1, 1));
        x = slice(x, axis, 0, n / 2) * slice(x, axis, n / 2, n / 2);
      }
      x = *odd_ones;
    }
    return x;
  }
};
WAVEFUSE_PLUGIN(stage<Reduce>("reduce"))

}  // namespace wavefuse::plugins
