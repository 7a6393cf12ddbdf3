#include <string>

#include "stages/common/shapes.hpp"
#include "wavefuse/sdk/functions.hpp"

namespace wavefuse::plugins {

struct Interp {
  static constexpr auto doc =
      "The first input at the fractional indices in the second, along one axis, and 0 outside it. The other axes "
      "broadcast.";
  Param<std::string> kind{"kind",
                          "linear",
                          "From 2 samples; from 4, by Catmull and Rom's cubic; or from 16, by Lanczos's windowed sinc.",
                          {.primary = true, .choices = {"linear", "cubic", "sinc"}}};
  Param<int> axis{"axis", -1, "The first input's axis that the indices count along."};

  Array operator()(Array values, Array indices) const {
    if (indices.is_complex()) fail(text("indices must be real, but ", indices.describe()));
    const int rank = std::max(values.rank(), indices.rank());
    const int line = values.resolve(axis) + rank - values.rank();
    const int64_t n = values.size(axis).value();
    const Array place = with_rank(widened(indices), rank);
    const Array table = pad(with_rank(values, rank), line, reach(), reach());

    const DType precision = real_type(values.dtype());
    const Array whole = floor(place);
    const Array fraction = cast(place - whole, precision);
    optional<Array> total;
    for (int k = 1 - reach(); k <= reach(); ++k) {
      const Array term = picked(table, whole, k + reach(), line) * weight(fraction, k);
      total = total ? *total + term : term;
    }
    return with_quantity(where(cast(place < 0 || place > n - 1, precision), 0, *total), values.quantity());
  }

  int reach() const { return kind == "linear" ? 1 : kind == "cubic" ? 2 : 8; }

  // Of the sample k places after the whole part.
  Array weight(Array fraction, int k) const {
    if (kind == "linear") return k == 0 ? 1 - fraction : fraction;
    const Array d = k > 0 ? k - fraction : fraction - k;
    if (kind == "sinc") return sinc(d) * sinc(d / reach());
    return k == 0 || k == 1 ? (1.5 * d - 2.5) * d * d + 1 : -0.5 * (d - 1) * (d - 2) * (d - 2);
  }

  // numpy.take_along_axis, `shift` places on. Rows that share their indices stay apart, so that they can be streamed.
  static Array picked(Array table, Array place, int shift, int line) {
    const auto is_single = [](Array x, int axis) { return x.size(axis).known() && x.size(axis).value() == 1; };
    Axes others = all_axes(table);
    std::erase(others, line);
    if (std::ranges::all_of(others, [&](int axis) { return is_single(place, axis); })) {
      return gather(table, reshape(place + shift, {place.size(line)}), line);
    }
    Array row = 0;
    int64_t stride = 1;
    int64_t line_stride = 1;
    for (int axis = table.rank(); axis-- > 0; stride *= table.size(axis).value()) {
      if (axis == line) line_stride = stride;
      if (axis != line && !is_single(table, axis)) row = row + index(table, axis) * stride;
    }
    return gather(reshape(table, {-1}), place * line_stride + row + shift * line_stride, 0);
  }
};
WAVEFUSE_PLUGIN(stage<Interp>("interp"))

}  // namespace wavefuse::plugins
