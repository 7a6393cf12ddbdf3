// Filters that look at a box around each element, with zeros beyond the ends.
#include "stages/common/shapes.hpp"
#include "wavefuse/sdk/order.hpp"

namespace wavefuse::plugins {

struct Neighbourhood {
  Param<optional<Axes>> axes{"axes", {}, "The axes that the box spans. The default is all of them."};

  // A length for each of the array's axes.
  Sizes box_of(Array x, const Sizes& lengths, const char* name) const {
    const Axes over = x.resolve(axes.value_or(all_axes(x)));
    Sizes box(x.rank(), 1);
    for (std::size_t i = 0; i < over.size(); ++i) {
      box[over[i]] = one_for_each(lengths, over, i, name);
      if (box[over[i]] % 2 == 0) fail(text("'", name, "' must be odd, not ", box[over[i]]), "", name);
    }
    return box;
  }
};

struct Medfilt : Neighbourhood {
  static constexpr auto doc = "The median of the box around each element, scipy.signal.medfilt. It keeps the dtype.";
  Param<Sizes> size{
      "kernel_size", {3}, "The box's odd length: one, or one for each axis.", {.primary = true, .min = 1, .max = 1e6}};

  Array operator()(Array x) const {
    require_real(x, "medfilt", "use 'magnitude' first");
    const Sizes box = box_of(x, size, "kernel_size");
    Array y = x;
    double cells = 1;
    for (const int axis : all_axes(x)) {
      if (box[axis] > 1) y = pad(y, axis, box[axis] / 2, box[axis] / 2);
      cells *= static_cast<double>(box[axis]);
    }
    if (cells > 1e6) fail(text("a box may hold a million cells, not ", cells), "", "kernel_size");
    y = cast(median(y, box), x.dtype());
    for (const int axis : all_axes(x)) y = with_axis(y, axis, x.axis(axis));
    return y;
  }
};

struct Wiener : Neighbourhood {
  static constexpr auto doc = "Smooth where the local variance is near that of the noise, scipy.signal.wiener.";
  Param<Sizes> size{
      "mysize", {3}, "The box's odd length: one, or one for each axis.", {.primary = true, .min = 1, .max = 1e6}};
  Param<optional<double>> noise{
      "noise", {}, "The noise's power. The default, the mean local variance, cannot be found on a pipe.", {.min = 0}};

  Array operator()(Array x) const {
    require_real(x, "wiener", "use 'magnitude' first");
    const Sizes box = box_of(x, size, "mysize");
    const auto local_mean = [&](Array y) {
      double cells = 1;
      for (const int axis : all_axes(x)) {
        const int64_t reach = box[axis] / 2;
        if (reach > 0) y = with_axis(window_sum(pad(y, axis, reach, reach), axis, 0, reach), axis, x.axis(axis));
        cells *= static_cast<double>(box[axis]);
      }
      return y * (1 / cells);
    };
    // In double precision, since the variance is a small difference where the mean is large.
    const Array values = widened(x);
    const Array level = local_mean(values);
    const Array variance = local_mean(values * values) - level * level;
    const Array floor = noise ? Array(*noise) : mean(variance, all_axes(x));
    return cast(where(variance <= floor, level, level + (values - level) * (1 - floor / variance)), computing_type(x));
  }
};
WAVEFUSE_PLUGIN(stage<Medfilt>("medfilt"), stage<Wiener>("wiener"))

}  // namespace wavefuse::plugins
