#include <cmath>
#include <string>

#include "stages/transform/cosines.hpp"

namespace wavefuse::plugins {

template <bool Sine, bool Inverse>
struct RealTransform {
  Param<Axes> axes{"axes", {-1}, "The axes to transform.", {.primary = true}};
  Param<int> type{"type", 2, "Which of the four kinds.", {.min = 1, .max = 4}};
  Param<std::string> norm{"norm", "backward", "As in SciPy.", {.choices = {"backward", "ortho", "forward"}}};

  Array transformed(Array x) const {
    if (axes.empty()) fail("a transform needs at least one axis", "", "axes");
    x = cast(x, computing_type(x));
    for (const int axis : x.resolve(axes)) {
      const int64_t n = x.size(axis).value();
      if (n < (type == 1 && !Sine ? 2 : 1)) fail(text("axis ", axis, " is too short to transform: ", x.describe()));
      const int64_t period = 2 * (type != 1 ? n : Sine ? n + 1 : n - 1);
      const Array plain = with_axis(x, axis, Axis());
      const auto each_part = [&](Array part) {
        return n <= longest_matrix ? by_matrix(part, axis, period) : scaled(part, axis, period);
      };
      const Array y = x.is_complex() ? complex(each_part(real(plain)), each_part(imag(plain))) : each_part(plain);
      x = with_axis(y, axis, reciprocal(x, axis, period));
    }
    return with_quantity(x, Quantity::unknown);
  }

  // A short one is quicker as a product with the transform of the identity, which is worked out once.
  static constexpr int64_t longest_matrix = 32;
  Array by_matrix(Array x, int axis, int64_t period) const {
    const int64_t n = x.size(axis).value();
    Shape shape(x.rank() + 1 - axis, 1);
    shape[0] = shape[1] = n;
    const Array matrix = scaled(reshape(positions(n), {n, 1}) == positions(n), 0, period);
    return squeeze(sum(regroup(x, axis, 1, {1, n}) * reshape(matrix, shape), {axis + 1}), {axis + 1});
  }

  // The inverse of the second kind is the third. The others are their own.
  Array scaled(Array x, int axis, int64_t period) const {
    const int kind = Inverse && (type == 2 || type == 3) ? 5 - type : int{type};
    const bool ortho = norm == "ortho";
    // To be orthogonal, an element that lies on an axis of symmetry counts half as much as the others.
    const auto weighted = [&](Array y, double weight) {
      const Array first = index(y, axis) == 0;
      const Array last = index(y, axis) == y.size(axis) - 1;
      return y * where(kind == 1 ? first || last : Sine ? last : first, weight, 1);
    };
    const bool both_ends = kind == 1 && !Sine;
    if (ortho && (both_ends || kind == 3)) x = weighted(x, std::numbers::sqrt2);
    x = Sine ? Cosines(x, axis).sine(x, kind) : Cosines(x, axis).cosine(x, kind);
    if (ortho && (both_ends || kind == 2)) x = weighted(x, 1 / std::numbers::sqrt2);
    if (!ortho && (norm == "backward") != Inverse) return x;
    return x * std::pow(static_cast<double>(period), ortho ? -0.5 : -1);
  }

  // The step between the waves' frequencies. Doing it again gives the first step back.
  static Axis reciprocal(Array x, int axis, int64_t period) {
    const Axis given = x.axis(axis);
    if (given.stated == 0) return {};
    return {1 / (given.step * static_cast<double>(period)), fft(x, {axis}).axis(axis).unit};
  }
};

struct Dct : RealTransform<false, false> {
  static constexpr auto doc = "The discrete cosine transform, scipy.fft.dctn.";
  Array operator()(Array x) const { return transformed(x); }
};

struct Idct : RealTransform<false, true> {
  static constexpr auto doc = "The inverse of `dct`, scipy.fft.idctn.";
  Array operator()(Array x) const { return transformed(x); }
};

struct Dst : RealTransform<true, false> {
  static constexpr auto doc = "The discrete sine transform, scipy.fft.dstn.";
  Array operator()(Array x) const { return transformed(x); }
};

struct Idst : RealTransform<true, true> {
  static constexpr auto doc = "The inverse of `dst`, scipy.fft.idstn.";
  Array operator()(Array x) const { return transformed(x); }
};
WAVEFUSE_PLUGIN(stage<Dct>("dct"), stage<Idct>("idct"), stage<Dst>("dst"), stage<Idst>("idst"))

}  // namespace wavefuse::plugins
