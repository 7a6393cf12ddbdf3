#include <limits>
#include <string>

#include "stages/common/edges.hpp"

namespace wavefuse::plugins {

struct Pad {
  static constexpr auto doc = "Add elements at the ends of an axis, numpy.pad.";
  Param<Sizes> before{"before", {0}, "How many at the start: one number, or one for each of `axes`.", {.min = 0}};
  Param<Sizes> after{"after", {0}, "How many at the end.", {.min = 0}};
  Param<int> axis{"axis", -1, "The axis to pad."};
  Param<optional<Axes>> axes{"axes", {}, "Several axes, in place of `axis`."};
  Param<std::string> mode{
      "mode", "constant", "What to add.", {.choices = {"constant", "edge", "reflect", "symmetric", "wrap"}}};
  Param<optional<std::complex<double>>> value{"value", {}, "The constant. The default is 0."};

  Array operator()(Array x) const {
    if (value) check_value(x);
    const Axes over = one_or_several(x, axis, axes);
    for (std::size_t i = 0; i < over.size(); ++i) {
      const int64_t first = one_for_each(before, over, i, "before");
      const int64_t last = one_for_each(after, over, i, "after");
      x = mode == "constant" ? padded_with(x, over[i], first, last, value.value_or(0))
                             : extended(x, over[i], first, last, edge());
    }
    return x;
  }

  Edge edge() const {
    if (mode == "edge") return Edge::edge;
    return mode == "wrap" ? Edge::wrap : mode == "reflect" ? Edge::reflect : Edge::symmetric;
  }

  void check_value(Array x) const {
    if (mode != "constant") fail("'value' goes with 'mode: constant'", "", "value");
    const bool fits = with_type(x.dtype(), [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>) {
        const double whole = std::floor(value->real());
        return *value == whole && whole >= static_cast<double>(std::numeric_limits<T>::min()) &&
               whole <= static_cast<double>(std::numeric_limits<T>::max());
      }
      return x.is_complex() || value->imag() == 0;
    });
    if (!fits) fail(text("'value' does not fit the dtype: ", x.describe()), "use 'convert' first", "value");
  }
};
WAVEFUSE_PLUGIN(stage<Pad>("pad"))

}  // namespace wavefuse::plugins
