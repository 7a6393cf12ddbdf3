// Arrays, and elementwise arithmetic with NumPy's broadcasting.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "wavefuse/sdk/extent.hpp"
#include "wavefuse/sdk/types.hpp"

namespace wavefuse::sdk {

class Array;

namespace detail {

template <class Function, class... Arguments>
Array make(Function wf_builder::*function, Arguments... arguments);
template <class... Arrays>
Array map(std::int32_t op, Arrays... arguments);

struct Handle {
  wf_array id;
};

}  // namespace detail

// An immutable value in the graph, valid while the stage's operator() runs. It holds no data: operations on it
// describe work. Numbers and lengths convert to scalars, which stay in double precision until they meet an array.
class Array {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  Array(T value) : Array(detail::make(&wf_builder::scalar, static_cast<double>(value), 0.0, 0)) {}
  template <class T>
  Array(const detail::Number<T>& value) : Array(static_cast<T>(value)) {}
  Array(std::complex<double> value) : Array(detail::make(&wf_builder::scalar, value.real(), value.imag(), 1)) {}
  Array(Extent value) : Array(detail::make(&wf_builder::extent_scalar, value.handle())) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Array(detail::Handle handle) : id_(handle.id) {}

  wf_array handle() const { return id_; }
  DType dtype() const { return DType{info().dtype}; }
  bool is_complex() const { return sdk::is_complex(dtype()); }
  int rank() const { return info().rank; }
  Extent size(int axis) const { return Extent(info().shape[resolve(axis)]); }
  Shape shape() const {
    const wf_array_info all = info();
    return Shape(all.shape, all.shape + all.rank);
  }
  Quantity quantity() const { return Quantity{info().quantity}; }
  // The point count of the nearest inverse transform upstream, or 0.
  std::int64_t inverse_points() const { return info().inverse_points; }
  Axis axis(int axis) const { return detail::ask(Axis(), &wf_builder::get_axis, id_, axis); }

  // For messages, as in "'speech' is complex64[2, 4096]".
  std::string describe() const {
    const std::string name = detail::builder().name_of(detail::builder().reporter.context, id_);
    std::string sizes;
    for (const Extent& n : shape()) sizes += (sizes.empty() ? "" : ", ") + (n.known() ? text(n.value()) : "?");
    return text(name.empty() ? "the input" : "'" + name + "'", " is ", name_of(dtype()), "[", sizes, "]");
  }

  // Counts an axis from the front. Fails if it is out of range, or listed twice.
  int resolve(int axis) const {
    const int n = rank();
    if (axis < -n || axis >= n) fail(text("there is no axis ", axis, ": ", describe()));
    return axis < 0 ? axis + n : axis;
  }
  Axes resolve(const Axes& axes) const {
    Axes resolved;
    std::array<bool, WF_MAX_RANK> seen{};
    for (const int axis : axes) {
      resolved.push_back(resolve(axis));
      if (std::exchange(seen.at(resolved.back()), true)) fail(text("axis ", axis, " is listed twice"));
    }
    return resolved;
  }

  // Comparisons and logic give 0 or 1. The remainder is Python's.
  friend Array operator-(Array a) { return detail::map(WF_MAP_NEGATE, a); }
  friend Array operator!(Array a) { return detail::map(WF_MAP_NOT, a); }
  friend Array operator+(Array a, Array b) { return detail::map(WF_MAP_ADD, a, b); }
  friend Array operator-(Array a, Array b) { return detail::map(WF_MAP_SUBTRACT, a, b); }
  friend Array operator*(Array a, Array b) { return detail::map(WF_MAP_MULTIPLY, a, b); }
  friend Array operator/(Array a, Array b) { return detail::map(WF_MAP_DIVIDE, a, b); }
  friend Array operator%(Array a, Array b) { return detail::map(WF_MAP_MODULO, a, b); }
  friend Array operator<(Array a, Array b) { return detail::map(WF_MAP_LESS, a, b); }
  friend Array operator<=(Array a, Array b) { return detail::map(WF_MAP_LESS_EQUAL, a, b); }
  friend Array operator>(Array a, Array b) { return b < a; }
  friend Array operator>=(Array a, Array b) { return b <= a; }
  friend Array operator==(Array a, Array b) { return detail::map(WF_MAP_EQUAL, a, b); }
  friend Array operator!=(Array a, Array b) { return detail::map(WF_MAP_NOT_EQUAL, a, b); }
  friend Array operator&&(Array a, Array b) { return detail::map(WF_MAP_AND, a, b); }
  friend Array operator||(Array a, Array b) { return detail::map(WF_MAP_OR, a, b); }

 private:
  wf_array_info info() const {
    wf_array_info blank{};
    blank.size = sizeof blank;
    return detail::ask(blank, &wf_builder::describe, id_);
  }

  wf_array id_;
};

namespace detail {

template <class Function, class... Arguments>
Array make(Function wf_builder::*function, Arguments... arguments) {
  return Array(Handle{ask(wf_array{}, function, arguments...)});
}

template <class... Arrays>
Array map(std::int32_t op, Arrays... arguments) {
  const std::array ids{arguments.handle()...};
  return make(&wf_builder::map, op, ids.data(), count(ids));
}

template <class List>
auto handles(const List& list) {
  std::vector<decltype(list.front().handle())> all;
  all.reserve(list.size());
  for (const auto& item : list) all.push_back(item.handle());
  return all;
}

inline std::vector<Array> arrays(const std::vector<wf_array>& ids) {
  std::vector<Array> all;
  all.reserve(ids.size());
  for (const wf_array id : ids) all.emplace_back(Handle{id});
  return all;
}

}  // namespace detail

inline Array abs(Array x) { return detail::map(WF_MAP_ABS, x); }
inline Array abs2(Array x) { return detail::map(WF_MAP_ABS2, x); }
inline Array angle(Array x) { return detail::map(WF_MAP_ANGLE, x); }
inline Array conj(Array x) { return detail::map(WF_MAP_CONJ, x); }
inline Array real(Array x) { return detail::map(WF_MAP_REAL, x); }
inline Array imag(Array x) { return detail::map(WF_MAP_IMAG, x); }
inline Array sqrt(Array x) { return detail::map(WF_MAP_SQRT, x); }
inline Array exp(Array x) { return detail::map(WF_MAP_EXP, x); }
inline Array log(Array x) { return detail::map(WF_MAP_LOG, x); }
inline Array log10(Array x) { return detail::map(WF_MAP_LOG10, x); }
inline Array sin(Array x) { return detail::map(WF_MAP_SIN, x); }
inline Array cos(Array x) { return detail::map(WF_MAP_COS, x); }
inline Array floor(Array x) { return detail::map(WF_MAP_FLOOR, x); }
// Half to even.
inline Array round(Array x) { return detail::map(WF_MAP_ROUND, x); }
inline Array pow(Array base, Array exponent) { return detail::map(WF_MAP_POWER, base, exponent); }
inline Array complex(Array re, Array im) { return detail::map(WF_MAP_COMPLEX, re, im); }
inline Array atan2(Array y, Array x) { return detail::map(WF_MAP_ATAN2, y, x); }
inline Array hypot(Array a, Array b) { return detail::map(WF_MAP_HYPOT, a, b); }
inline Array min(Array a, Array b) { return detail::map(WF_MAP_MIN, a, b); }
inline Array max(Array a, Array b) { return detail::map(WF_MAP_MAX, a, b); }
inline Array where(Array condition, Array yes, Array no) { return detail::map(WF_MAP_WHERE, condition, yes, no); }
// To an integer type it rounds half to even and saturates.
inline Array cast(Array x, DType dtype) { return detail::make(&wf_builder::cast, x.handle(), wf_dtype(dtype)); }

}  // namespace wavefuse::sdk
