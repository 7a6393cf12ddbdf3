#include "stages/common/shapes.hpp"
#include "wavefuse/sdk/order.hpp"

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
      const int64_t inner = one_for_each(guard, over, i, "guard");
      const int64_t outer = inner + one_for_each(train, over, i, "train");
      if (ring) ring = wrapped_sum(*ring, over[i], outer);
      if (outer > inner) {
        const Array sides = wrapped_sum(core, over[i], outer, inner + 1);
        ring = ring ? *ring + sides : sides;
      }
      core = wrapped_sum(core, over[i], inner);
      box_cells *= static_cast<double>(2 * outer + 1);
      core_cells *= static_cast<double>(2 * inner + 1);
    }
    if (!ring) fail("'cfar' has no training cells", "make 'train' at least 1 along some axis", "train");
    return with_quantity(x / *ring * (box_cells - core_cells), x.quantity());
  }

  // The sum of the cells from `nearest` to `reach` away, with indices that wrap.
  static Array wrapped_sum(Array x, int axis, int64_t reach, int64_t nearest = 0) {
    const int64_t n = x.size(axis).value();
    if (n == 0) return x;
    const int64_t start = (n - reach % n) % n;
    const int64_t length = n + 2 * reach;
    const int64_t copies = ceil_div(start + length, n).value();
    Shape shape = x.shape();
    shape.insert(shape.begin() + axis, copies);
    const Array tiled = regroup(broadcast(regroup(x, axis, 1, {1, n}), shape), axis, 2, {copies * n});
    return with_axis(window_sum(slice(tiled, axis, start, length), axis, nearest, reach), axis, x.axis(axis));
  }
};
WAVEFUSE_PLUGIN(stage<Cfar>("cfar"))

}  // namespace wavefuse::plugins
