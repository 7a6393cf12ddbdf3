#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Cfar {
  static constexpr auto doc = "Divide each cell by the mean of the training cells around it. Edges wrap.";
  Param<Sizes> train{
      "train", required, "Training cells on each side: one number, or one for each axis.", {.min = 0, .max = 1e6}};
  Param<Sizes> guard{"guard", {0}, "Cells left out on each side, inside the training cells.", {.min = 0, .max = 1e6}};
  Param<Axes> axes{"axes", {-1}, "The axes that the box spans."};

  Array operator()(Array x) const {
    require_real(x, "cfar", "use 'power' first");
    // The ring is summed directly. Taking one box from another would lose the noise beside a strong target.
    optional<Array> ring;
    Array core = x;
    double box_cells = 1;
    double core_cells = 1;
    const Axes over = x.resolve(axes);
    for (std::size_t i = 0; i < over.size(); ++i) {
      const int64_t inner = pick(guard, i, "guard");
      const int64_t outer = inner + pick(train, i, "train");
      if (ring) ring = window_sum(*ring, over[i], outer);
      if (outer > inner) {
        const Array sides = window_sum(core, over[i], outer, inner);
        ring = ring ? *ring + sides : sides;
      }
      core = window_sum(core, over[i], inner);
      box_cells *= static_cast<double>(2 * outer + 1);
      core_cells *= static_cast<double>(2 * inner + 1);
    }
    if (!ring) fail("'cfar' has no training cells", "make 'train' at least 1 along some axis", "train");
    return with_quantity(x / *ring * (box_cells - core_cells), x.quantity());
  }

  int64_t pick(const Sizes& widths, std::size_t position, const char* name) const {
    if (widths.size() != 1 && widths.size() != axes.size()) {
      fail(text("'", name, "' needs one number, or one for each of the ", axes.size(), " axes"), "", name);
    }
    return widths[widths.size() == 1 ? 0 : position];
  }

  // The sum of the cells up to `reach` away, with indices that wrap. Those up to `gap` away are left out.
  static Array window_sum(Array x, int axis, int64_t reach, optional<int64_t> gap = {}) {
    const int64_t n = x.size(axis).value();
    if (n == 0) return x;
    const int64_t start = (n - reach % n) % n;
    const int64_t length = n + 2 * reach;
    const int64_t copies = ceil_div(start + length, n).value();
    Shape shape = x.shape();
    shape.insert(shape.begin() + axis, copies);
    const Array tiled = regroup(broadcast(regroup(x, axis, 1, {1, n}), shape), axis, 2, {copies * n});
    Array cells = frame(slice(tiled, axis, start, length), axis, 2 * reach + 1, 1);
    if (gap) cells = where(abs(index(cells, axis + 1) - reach) > *gap, cells, 0);
    return with_axis(squeeze(sum(cells, {axis + 1}), {axis + 1}), axis, x.axis(axis));
  }
};
WAVEFUSE_PLUGIN(stage<Cfar>("cfar"))

}  // namespace wavefuse::plugins
