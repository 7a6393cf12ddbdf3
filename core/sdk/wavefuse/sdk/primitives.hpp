// Everything else that a stage can build. Axes may be negative, and axis information follows each operation.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "wavefuse/abi/extensions.h"
#include "wavefuse/sdk/array.hpp"

namespace wavefuse::sdk {

inline void warn(const std::string& message) {
  const wf_reporter& reporter = detail::builder().reporter;
  reporter.warn(reporter.context, message.c_str());
}

// Sources.

// The position, and the coordinate, along an axis of `like`. They broadcast against it.
inline Array index(Array like, int axis) { return detail::make(&wf_builder::index, like.handle(), axis); }
inline Array coord(Array like, int axis) { return detail::make(&wf_builder::coord, like.handle(), axis); }

// A table in C order; 1-D unless `shape` is given. One of doubles takes the precision of the array that it meets.
template <class T>
Array constant(const std::vector<T>& data, Sizes shape = {}) {
  if (shape.empty()) shape.push_back(static_cast<std::int64_t>(data.size()));
  std::uint64_t elements = 1;
  for (const std::int64_t n : shape) elements *= static_cast<std::uint64_t>(n);
  if (elements != data.size()) fail(text("a constant of ", data.size(), " values does not fill its shape"));
  return detail::make(&wf_builder::constant, wf_dtype(dtype_of<T>()), shape.data(), detail::count(shape), data.data());
}

// Uniform in [0, 1) in each part, or over an integer type's range. The same on every device.
inline Array random(DType dtype, const Shape& shape, std::uint32_t seed) {
  return detail::make(&wf_builder::random, wf_dtype(dtype), detail::handles(shape).data(), detail::count(shape), seed);
}

// Evaluates a formula as `expr` does, with `input` as its `_`.
inline Array formula(const std::string& source, Array input) {
  return detail::make(&wf_builder::formula, source.c_str(), input.handle());
}

namespace detail {

using NamedValues = std::vector<std::pair<const char*, Value>>;

inline std::vector<wf_argument> given(const NamedValues& arguments) {
  std::vector<wf_argument> list;
  for (const auto& argument : arguments) {
    if (!argument.second.is_absent()) list.push_back({argument.first, argument.second.to_abi()});
  }
  return list;
}

}  // namespace detail

// Applies another stage, as in call("fft", {x}, {{"axes", 0}, {"norm", "ortho"}}). An absent value is left out.
inline Array call(const char* stage, const std::vector<Array>& inputs, const detail::NamedValues& arguments = {}) {
  const std::vector<wf_argument> given = detail::given(arguments);
  return detail::make(&wf_builder::call, stage, detail::handles(inputs).data(), detail::count(inputs), given.data(),
                      detail::count(given));
}

// The same for a stage's first `count` results, as in results_of("peak", 2, {x}).
inline std::vector<Array> results_of(const char* stage, unsigned count, const std::vector<Array>& inputs,
                                     const detail::NamedValues& arguments = {}) {
  const wf_builder& builder = detail::builder();
  const auto* table = static_cast<const wf_builder_results*>(WF_HOST_EXTENSION(&builder, WF_BUILDER_RESULTS));
  if (table == nullptr) fail("this wavefuse has no stages with several results", "update wavefuse");
  const std::vector<wf_argument> given = detail::given(arguments);
  std::vector<wf_array> ids(count);
  detail::check(table->call(builder.reporter.context, stage, detail::handles(inputs).data(), detail::count(inputs),
                            given.data(), detail::count(given), detail::count(ids), ids.data()));
  return detail::arrays(ids);
}

// Views. They cost no pass over memory.

inline Array with_axis(Array x, int axis, const Axis& info) {
  return detail::make(&wf_builder::with_axis, x.handle(), axis, &info);
}
inline Array with_quantity(Array x, Quantity quantity) {
  return detail::make(&wf_builder::with_quantity, x.handle(), static_cast<std::int32_t>(quantity));
}
// One length may be -1.
inline Array reshape(Array x, const Shape& shape) {
  return detail::make(&wf_builder::reshape, x.handle(), detail::handles(shape).data(), detail::count(shape));
}
inline Array broadcast(Array x, const Shape& shape) {
  return detail::make(&wf_builder::broadcast, x.handle(), detail::handles(shape).data(), detail::count(shape));
}
inline Array transpose(Array x, const Axes& order) {
  return detail::make(&wf_builder::transpose, x.handle(), order.data(), detail::count(order));
}
// Elements start + i * step for i < count. The step may be negative.
inline Array slice(Array x, int axis, Extent start, Extent count, std::int64_t step = 1) {
  return detail::make(&wf_builder::slice, x.handle(), axis, start.handle(), count.handle(), step);
}
// With zeros.
inline Array pad(Array x, int axis, Extent before, Extent after) {
  return detail::make(&wf_builder::pad, x.handle(), axis, before.handle(), after.handle());
}
inline Array roll(Array x, int axis, std::int64_t shift) {
  return detail::make(&wf_builder::roll, x.handle(), axis, shift);
}
// Replaces the axis with (frames, size). Only whole frames are kept.
inline Array frame(Array x, int axis, std::int64_t size, std::int64_t hop) {
  return detail::make(&wf_builder::frame, x.handle(), axis, size, hop);
}
inline Array concat(const std::vector<Array>& parts, int axis) {
  return detail::make(&wf_builder::concat, detail::handles(parts).data(), detail::count(parts), axis);
}
// numpy.take, with indices rounded down and clamped.
inline Array gather(Array table, Array indices, int axis) {
  return detail::make(&wf_builder::gather, table.handle(), indices.handle(), axis);
}

// Transforms, all unscaled. A real transform's real axis is the last listed.

namespace detail {

inline Array transform(Array x, std::int32_t kind, const Axes& axes, std::int64_t real_length = 0) {
  return make(&wf_builder::fft, x.handle(), kind, axes.data(), count(axes), real_length);
}
inline Array reduce(Array x, std::int32_t op, const Axes& axes) {
  return make(&wf_builder::reduce, x.handle(), op, axes.data(), count(axes));
}

}  // namespace detail

inline Array fft(Array x, const Axes& axes) { return detail::transform(x, WF_FFT_FORWARD, axes); }
inline Array ifft(Array x, const Axes& axes) { return detail::transform(x, WF_FFT_INVERSE, axes); }
inline Array rfft(Array x, const Axes& axes) { return detail::transform(x, WF_FFT_REAL_FORWARD, axes); }
inline Array irfft(Array x, const Axes& axes, std::int64_t real_length) {
  return detail::transform(x, WF_FFT_REAL_INVERSE, axes, real_length);
}

// Reductions. The reduced axes stay, with length 1.

inline Array sum(Array x, const Axes& axes) { return detail::reduce(x, WF_REDUCE_SUM, axes); }
inline Array amin(Array x, const Axes& axes) { return detail::reduce(x, WF_REDUCE_MIN, axes); }
inline Array amax(Array x, const Axes& axes) { return detail::reduce(x, WF_REDUCE_MAX, axes); }
// The flat index over `axes` of the first largest value, as int64.
inline Array argmax(Array x, const Axes& axes) { return detail::reduce(x, WF_REDUCE_ARGMAX, axes); }
inline Array mean(Array x, const Axes& axes) {
  Extent terms = 1;
  for (const int axis : axes) terms = terms * x.size(axis);
  return sum(x, axes) / terms;
}

// The rest.

// One recursive filter: b0 b1 b2 a0 a1 a2.
using Section = std::array<double, 6>;

// scipy.signal.sosfilt, with float64 state.
inline Array scan(Array x, int axis, const std::vector<Section>& sections) {
  std::vector<double> flat;
  for (const Section& section : sections) flat.insert(flat.end(), section.begin(), section.end());
  return detail::make(&wf_builder::scan, x.handle(), axis, flat.data(), detail::count(sections));
}
// Element b of the result is the sum of the values whose bin is b, for 0 <= b < count.
inline Array scatter(Array values, Array bins, std::int64_t count) {
  return detail::make(&wf_builder::scatter, values.handle(), bins.handle(), count);
}
// The full convolution over `axes`; other axes broadcast. With one axis, scipy.signal.upfirdn.
inline Array convolve(Array signal, Array taps, const Axes& axes, std::int64_t up = 1, std::int64_t down = 1) {
  return detail::make(&wf_builder::convolve, signal.handle(), taps.handle(), axes.data(), detail::count(axes), up,
                      down);
}

}  // namespace wavefuse::sdk
