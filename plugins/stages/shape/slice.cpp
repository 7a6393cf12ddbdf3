#include "stages/shape/centre.hpp"

namespace wavefuse::plugins {

struct Slice {
  static constexpr auto doc = "Take x[start:stop:step] along an axis, or x[at], which removes the axis.";
  Param<optional<int64_t>> start{"start", {}, "The first index. Negative indices count from the end."};
  Param<optional<int64_t>> stop{"stop", {}, "The index to stop before."};
  Param<int64_t> step{"step", 1, "The stride. A negative one runs backwards.", {.min = -1e15, .max = 1e15}};
  Param<optional<int64_t>> at{"at", {}, "A single index."};
  Param<int> axis{"axis", -1, "The axis to slice."};

  Array operator()(Array x) const {
    Array part = at ? element(x) : range(x);
    const auto is_single = [&](Array y) { return y.size(axis).known() && y.size(axis).value() == 1; };
    if (is_single(part) && !is_single(x)) part = centred_on_bin(part, axis, x.axis(axis));
    return at ? squeeze(part, {axis}) : part;
  }

  Array range(Array x) const {
    if (step == 0) fail("a slice's step cannot be 0", "", "step");
    // Python's rule: a backward slice's ends lie in [-1, n - 1], and a forward one's in [0, n].
    const Extent n = x.size(axis);
    const Extent low = step > 0 ? 0 : -1;
    const Extent high = n + low;
    const auto clamped = [&](int64_t end) { return end < 0 ? max(n + end, low) : min(Extent(end), high); };
    if (step < 0) {
      const Extent first = start ? clamped(*start) : high;
      return slice(x, axis, first, steps_in(first - (stop ? clamped(*stop) : low), -step), step);
    }
    // A start past the end leaves nothing, so it needs no clamping, and stays known on a pipe.
    const Extent first = start.value_or(0) < 0 ? clamped(*start) : Extent(start.value_or(0));
    return slice(x, axis, first,
                 start || stop ? steps_in((stop ? clamped(*stop) : n) - first, step) : ceil_div(n, step), step);
  }

  static Extent steps_in(Extent distance, int64_t stride) { return max(ceil_div(distance, stride), Extent(0)); }

  Array element(Array x) const {
    if (start || stop || step != 1) fail("'at' cannot be combined with 'start', 'stop' or 'step'", "", "at");
    const Extent n = x.size(axis);
    if (n.known() && (*at < -n.value() || *at >= n.value())) {
      fail(text("index ", *at, " is outside axis ", x.resolve(axis), ": ", x.describe()), "", "at");
    }
    return slice(x, axis, *at < 0 ? n + *at : Extent(*at), 1);
  }
};
WAVEFUSE_PLUGIN(stage<Slice>("slice"))

}  // namespace wavefuse::plugins
