#include <algorithm>
#include <array>
#include <vector>

#include "stages/common/coordinates.hpp"
#include "stages/common/shapes.hpp"

namespace wavefuse::plugins {

struct Peak {
  static constexpr auto doc =
      "Find the first largest value (magnitude, if complex). A new last axis holds its place along each axis. "
      "The second result is that value.";
  Param<optional<Axes>> axes{"axes", {}, "The axes to search. The default is all of them."};
  Param<bool> coords{"coords", false, "Give coordinates, such as seconds or Hz, in place of indices."};
  Param<bool> refine{"refine", false, "Fit a parabola to the peak and its two neighbours, except at an edge."};

  std::array<Array, 2> operator()(Array x) const {
    const Array level = x.is_complex() ? abs(x) : x;
    const Axes over = x.resolve(axes.value_or(all_axes(x)));
    if (over.empty()) fail(text("'peak' needs an axis to search, but ", x.describe()));
    const std::vector<Array> place = locate(level, over);

    std::vector<Array> entries;
    for (const int axis : over) {
      Array entry = refine ? place[axis] + vertex(level, place, over, axis) : place[axis];
      if (coords) entry = coordinate(x.axis(axis), place[axis], entry);
      entry = squeeze(entry, over);
      Shape shape = entry.shape();
      shape.emplace_back(1);
      entries.push_back(with_axis(reshape(entry, shape), -1, Axis()));
    }
    const Quantity measured = x.is_complex() ? Quantity::amplitude : x.quantity();
    return {cast(concat(entries, -1), coords || refine ? DType::float64 : DType::int64),
            with_quantity(squeeze(amax(level, over), over), measured)};
  }

  // The peak's index along every axis, searched or not.
  static std::vector<Array> locate(Array level, Axes over) {
    std::vector<Array> place;
    for (const int axis : all_axes(level)) place.push_back(index(level, axis));
    std::sort(over.begin(), over.end());
    Array rest = argmax(level, over);
    for (std::size_t i = over.size() - 1; i > 0; --i) {
      place[over[i]] = rest % level.size(over[i]);
      rest = floor(rest / level.size(over[i]));
    }
    place[over[0]] = rest;
    return place;
  }

  // The value `distance` places from the peak along `axis`.
  static Array value_at(Array level, const std::vector<Array>& place, const Axes& over, int axis, int distance) {
    const auto wanted = [&](int each) { return each == axis ? place[each] + distance : place[each]; };
    // A look-up reads the whole array. Among rows, a masked sum reads only its own, and so can stream.
    if (std::ssize(over) < level.rank()) {
      for (const int each : over) level = where(index(level, each) == wanted(each), level, 0);
      return sum(level, over);
    }
    Array flat = 0;
    for (const int each : all_axes(level)) flat = flat * level.size(each) + wanted(each);
    return gather(reshape(level, {-1}), flat, 0);
  }

  // How far the parabola's top lies from the peak.
  static Array vertex(Array level, const std::vector<Array>& place, const Axes& over, int axis) {
    const auto neighbour = [&](int distance) {
      return cast(value_at(level, place, over, axis, distance), DType::float64);
    };
    const Array before = neighbour(-1);
    const Array after = neighbour(1);
    const Array curvature = before - 2 * neighbour(0) + after;
    const Array inside = place[axis] > 0 && place[axis] < level.size(axis) - 1 && curvature != 0;
    return where(inside, 0.5 * (before - after) / curvature, 0);
  }
};
WAVEFUSE_PLUGIN(stage<Peak>("peak"))

}  // namespace wavefuse::plugins
