#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Matmul {
  static constexpr auto doc = "The matrix product of two inputs, numpy.matmul. Axes before the last two broadcast.";

  Array operator()(Array a, Array b) const {
    if (a.rank() == 0 || b.rank() == 0) {
      fail(text("'matmul' needs arrays, but ", (a.rank() == 0 ? a : b).describe()), "use 'multiply' to scale");
    }
    const int terms = b.rank() == 1 ? -1 : -2;
    if (a.size(-1).known() && b.size(terms).known() && a.size(-1).value() != b.size(terms).value()) {
      fail(text("'matmul' needs as many columns in the first input as rows in the second, but ", a.describe(), " and ",
                b.describe()));
    }
    const Array rows = b.rank() == 1 ? a : with_new_axis(a, 0);
    const Array summed = sum(rows * (a.rank() == 1 || b.rank() == 1 ? b : with_new_axis(b, 2)), {terms});
    return squeeze(summed, {terms});
  }

  static Array with_new_axis(Array x, int from_end) {
    Shape shape = x.shape();
    shape.insert(shape.end() - from_end, 1);
    return reshape(x, shape);
  }
};
WAVEFUSE_PLUGIN(stage<Matmul>("matmul"))

}  // namespace wavefuse::plugins
