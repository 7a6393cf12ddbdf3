#include "ir/axis.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>

#include "ir/extent.hpp"

namespace wavefuse::core {
namespace {

std::string reciprocal_unit(std::string_view unit) {
  if (unit.empty()) return "";
  if (unit == "s") return "Hz";
  if (unit == "Hz") return "s";
  if (unit.starts_with("1/")) return std::string(unit.substr(2));
  return "1/" + std::string(unit);
}

Axis reciprocal(const Axis& axis, std::int64_t length) {
  Axis result = plain_axis();
  result.stated = axis.stated;
  result.step = 1 / (axis.step * static_cast<double>(length));
  // A step of 1 stays exactly 1 through a transform and its inverse.
  if (std::abs(result.step - std::round(result.step)) < 1e-15 * std::abs(result.step))
    result.step = std::round(result.step);
  result.centre = axis.centre;
  result.source_length = axis.source_length;
  result.source_step = axis.source_step;
  set_unit(result, reciprocal_unit(axis.unit));
  return result;
}

}  // namespace

Axis plain_axis() {
  Axis axis{};
  axis.size = sizeof axis;
  axis.step = 1;
  return axis;
}

void set_unit(Axis& axis, std::string_view unit) {
  std::fill(std::begin(axis.unit), std::end(axis.unit), '\0');
  unit.copy(axis.unit, sizeof axis.unit - 1);
}

double coordinate(const Axis& axis, std::int64_t index) {
  const bool wrapped = axis.wrap > 0 && index >= axis.wrap;
  return axis.origin + axis.step * static_cast<double>(index) - (wrapped ? axis.period : 0);
}

Axis sliced(Axis axis, std::int64_t start, std::int64_t step) {
  const std::int64_t wrap = axis.wrap;
  axis.origin = coordinate(axis, start);
  axis.step *= static_cast<double>(step);
  axis.wrap = 0;
  if (step > 0 && start < wrap) axis.wrap = ceil_div(wrap - start, step);
  if (step < 0 && wrap > 0 && start >= wrap) {
    axis.wrap = (start - wrap) / -step + 1;
    axis.period = -axis.period;
  }
  return axis;
}

Axis padded(Axis axis, std::int64_t before) {
  axis.origin -= axis.step * static_cast<double>(before);
  if (axis.wrap > 0) axis.wrap += before;
  return axis;
}

Axis rolled(Axis axis, std::int64_t shift, std::int64_t length) {
  if (axis.frequency == 0) return axis;
  const std::int64_t wrap = axis.wrap < length ? axis.wrap : 0;
  axis.origin = coordinate(axis, floor_mod(-shift, length));
  axis.wrap = floor_mod(wrap + shift, length);
  axis.period = axis.step * static_cast<double>(length);
  return axis;
}

Axis to_frequency(const Axis& axis, std::int64_t length, bool one_sided) {
  Axis result = reciprocal(axis, length);
  result.frequency = 1;
  result.one_sided = one_sided ? 1 : 0;
  result.transform_length = length;
  result.signal_origin = axis.origin;
  if (!one_sided && length > 1) {
    result.wrap = (length + 1) / 2;
    result.period = result.step * static_cast<double>(length);
  }
  return result;
}

Axis from_frequency(const Axis& axis, std::int64_t length) {
  Axis result = reciprocal(axis, length);
  result.origin = axis.signal_origin;
  return result;
}

void inherit_spectrum(Axis& into, const Axis& other) {
  if (other.frequency == 0 || other.transform_length != into.transform_length) return;
  if (into.centre == 0) into.centre = other.centre;
  if (into.segment_length == 0) copy_segments(into, other);
}

void copy_segments(Axis& into, const Axis& from) {
  into.segment_length = from.segment_length;
  into.segment_hop = from.segment_hop;
  into.window_parameter = from.window_parameter;
  std::copy(std::begin(from.window), std::end(from.window), into.window);
}

}  // namespace wavefuse::core
