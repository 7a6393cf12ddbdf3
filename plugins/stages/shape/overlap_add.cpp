#include <cmath>
#include <string_view>

#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct OverlapAdd {
  static constexpr auto doc = "Sum the last two axes, (frames, size), back into one.";
  Param<optional<int64_t>> hop{
      "hop", {}, "Samples from one frame to the next. The default is the frames' size.", {.primary = true, .min = 1}};

  Array operator()(Array x) const {
    if (x.rank() < 2) fail(text("'overlap_add' needs (frames, size), but ", x.describe()), "use 'frame' first");
    const int64_t size = x.size(-1).value();
    const Extent frames = x.size(-2);
    if (size == 0 || (frames.known() && frames.value() == 0)) return regroup(x, -2, 2, {0});
    const int64_t stride = hop.value_or(size);
    if (const int64_t cut = hop_in_steps(x); !hop && cut > 1 && cut != size) {
      warn(text("the frames were cut ", cut,
                " samples apart, but 'overlap_add' puts them end to end: write 'overlap_add: ", cut,
                "', or 'overlap_add: ", size, "'"));
    }
    const int64_t parts = ceil_div(size, stride).value();

    // Each frame is cut into parts of one hop. Block b of the result sums part j of frame b - j, over j: the
    // anti-diagonal of a square of neighbouring frames by parts.
    Array blocks = resize(x, -1, parts * stride);
    if (parts > 1) {
      const Array squares = frame(pad(blocks, -2, parts - 1, parts - 1), -2, parts, 1);
      const Array diagonal = slice(regroup(squares, -2, 2, {parts * parts, stride}), -2, parts - 1, parts, parts - 1);
      blocks = squeeze(sum(diagonal, {-2}), {-2});
    }
    const Array joined = regroup(blocks, -2, 2, {blocks.size(-2) * stride});

    Axis time = x.axis(-1);
    time.origin += x.axis(-2).origin;
    return with_axis(slice(joined, -1, 0, (frames - 1) * stride + size), -1, time);
  }

  // The hop that `frame` left in the axes' steps, or 0.
  static int64_t hop_in_steps(Array x) {
    const Axis between = x.axis(-2);
    const Axis within = x.axis(-1);
    const bool alike = between.stated == within.stated && std::string_view(between.unit) == within.unit;
    const double steps = between.step / within.step;
    return alike && std::abs(steps - std::round(steps)) < 1e-6 ? std::llround(steps) : 0;
  }
};
WAVEFUSE_PLUGIN(stage<OverlapAdd>("overlap_add"))

}  // namespace wavefuse::plugins
