#include <algorithm>
#include <cmath>
#include <vector>

#include "common/shapes.hpp"

namespace wavefuse::plugins {

struct Peak {
  static constexpr auto doc =
      "Find the first largest value (magnitude, if complex). A new last axis holds its place along each axis.";
  Param<optional<Axes>> axes{"axes", {}, "The axes to search. The default is all of them."};
  Param<bool> coords{"coords", false, "Give coordinates, such as seconds or Hz, in place of indices."};
  Param<bool> refine{"refine", false, "Fit a parabola to the peak and its two neighbours, except at an edge."};

  Array operator()(Array x) const {
    const Array level = x.is_complex() ? abs(x) : x;
    const Axes over = x.resolve(axes.value_or(all_axes(x)));
    if (over.empty()) fail(text("'peak' needs an axis to search, but ", x.describe()));
    const std::vector<Array> place = locate(level, over);

    std::vector<Array> entries;
    for (const int axis : over) {
      Array entry = refine ? place[axis] + vertex(level, place, axis) : place[axis];
      if (coords) entry = coordinate(x.axis(axis), place[axis], entry);
      entry = squeeze(entry, over);
      Shape shape = entry.shape();
      shape.emplace_back(1);
      entries.push_back(with_axis(reshape(entry, shape), -1, Axis()));
    }
    return cast(concat(entries, -1), coords || refine ? DType::float64 : DType::int64);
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

  // How far the parabola's top lies from the peak.
  static Array vertex(Array level, const std::vector<Array>& place, int axis) {
    const auto neighbour = [&](int distance) {
      Array flat = 0;
      for (const int each : all_axes(level))
        flat = flat * level.size(each) + place[each] + (each == axis ? distance : 0);
      return cast(gather(reshape(level, {-1}), flat, 0), DType::float64);
    };
    const Array before = neighbour(-1);
    const Array after = neighbour(1);
    const Array curvature = before - 2 * neighbour(0) + after;
    const Array inside = place[axis] > 0 && place[axis] < level.size(axis) - 1 && curvature != 0;
    return where(inside, 0.5 * (before - after) / curvature, 0);
  }

  // Counts steps first and scales last, so that the coordinate 0 is exact.
  static Array coordinate(const Axis& info, Array whole, Array position) {
    const auto in_steps = [&](double distance) {
      const double steps = distance / info.step;
      return std::abs(steps - std::round(steps)) <= 1e-14 * std::abs(steps) ? std::round(steps) : steps;
    };
    if (info.wrap > 0) position = position - (whole >= info.wrap) * in_steps(info.period);
    return (position + in_steps(info.origin)) * info.step;
  }
};
WAVEFUSE_PLUGIN(stage<Peak>("peak"))

}  // namespace wavefuse::plugins
