// A stage's parameters, declared once. The host checks configs and writes the reference from these declarations.
#pragma once

#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "wavefuse/sdk/value.hpp"

namespace wavefuse::sdk {

// The text of a formula, for `formula`.
struct Formula : std::string {};

struct ParamOptions {
  bool primary = false;                                   // `stage: value` sets it
  double min = -std::numeric_limits<double>::infinity();  // inclusive bounds on each number
  double max = std::numeric_limits<double>::infinity();
  std::vector<const char*> choices = {};  // the words that it accepts
};

// Stands in place of a parameter's default.
struct Required {};
inline constexpr Required required;

namespace detail {

struct Declaration {
  const char* name;
  const char* doc;
  std::int32_t type;
  bool required;
  Value fallback;
  ParamOptions options;
};

// While a stage object is being made, its Params either declare themselves or take their values, in member order.
struct Binding {
  std::vector<Declaration>* declarations = nullptr;
  const wf_value* values = nullptr;
};
[[gnu::visibility("hidden")]] inline thread_local Binding binding;

template <class T>
constexpr std::int32_t param_type() {
  if constexpr (is_a<T, std::optional>) {
    return param_type<typename T::value_type>();
  } else if constexpr (is_a<T, std::vector>) {
    return std::is_integral_v<typename T::value_type> ? WF_PARAM_INTEGERS : WF_PARAM_NUMBERS;
  } else if constexpr (std::is_integral_v<T>) {
    return std::is_same_v<T, bool> ? WF_PARAM_BOOL : WF_PARAM_INTEGER;
  } else if constexpr (std::is_floating_point_v<T>) {
    return WF_PARAM_NUMBER;
  } else if constexpr (std::is_base_of_v<std::string, T>) {
    return std::is_same_v<T, Formula> ? WF_PARAM_FORMULA : WF_PARAM_TEXT;
  } else {
    return WF_PARAM_ANY;
  }
}

template <class T>
T bind(const char* name, const T* fallback, const char* doc, const ParamOptions& options) {
  if (binding.values != nullptr) return Value(*binding.values++).as<T>(name);
  if (binding.declarations == nullptr) fail(text("the parameter '", name, "' is not a member of a stage"));
  binding.declarations->push_back(
      {name, doc, param_type<T>(), fallback == nullptr, fallback != nullptr ? Value(*fallback) : Value(), options});
  return T{};
}

// Lets a Param derive from a number.
template <class T>
class Number {
 public:
  explicit Number(T value) : value_(value) {}
  operator T() const { return value_; }  // NOLINT(google-explicit-constructor)

  // A number converts to an Array too, and std::complex deduces its operators, so these would not compile otherwise.
  // clang-format off
#define WAVEFUSE_OF_ONE(name) friend auto name(const Number& x) { return std::name(x.value_); }
#define WAVEFUSE_OF_TWO(name) \
  template <std::convertible_to<double> U> friend double name(const Number& x, const U& y) { return std::name(static_cast<double>(x.value_), static_cast<double>(y)); } \
  template <class U, std::enable_if_t<std::is_arithmetic_v<U>, int> = 0> friend double name(U x, const Number& y) { return std::name(static_cast<double>(x), static_cast<double>(y.value_)); }
#define WAVEFUSE_WITH_COMPLEX(sign) \
  template <class U> friend std::complex<U> operator sign(const Number& x, std::complex<U> z) { return static_cast<U>(x.value_) sign z; } \
  template <class U> friend std::complex<U> operator sign(std::complex<U> z, const Number& x) { return z sign static_cast<U>(x.value_); }
  WAVEFUSE_OF_ONE(abs) WAVEFUSE_OF_ONE(sqrt) WAVEFUSE_OF_ONE(exp) WAVEFUSE_OF_ONE(log) WAVEFUSE_OF_ONE(log10)
  WAVEFUSE_OF_ONE(sin) WAVEFUSE_OF_ONE(cos) WAVEFUSE_OF_ONE(floor) WAVEFUSE_OF_ONE(round)
  WAVEFUSE_OF_TWO(pow) WAVEFUSE_OF_TWO(atan2) WAVEFUSE_OF_TWO(hypot)
  WAVEFUSE_WITH_COMPLEX(+) WAVEFUSE_WITH_COMPLEX(-) WAVEFUSE_WITH_COMPLEX(*) WAVEFUSE_WITH_COMPLEX(/)
#undef WAVEFUSE_WITH_COMPLEX
#undef WAVEFUSE_OF_TWO
#undef WAVEFUSE_OF_ONE

 private:
      // clang-format on
      T value_;
};

template <class T>
using ParamBase = std::conditional_t<std::is_arithmetic_v<T>, Number<T>, T>;

}  // namespace detail

// A member of a stage that is used as a T: bool, int, std::int64_t, double, std::complex<double>, std::string, a
// std::vector of numbers, Formula or Value, or a std::optional of one of those if it may be left out.
//
//   Param<int> size{"size", required, "Samples in a frame.", {.primary = true, .min = 1}};
//   Param<std::optional<int>> hop{"hop", {}, "Samples between frames. The default is `size`."};
template <class T>
class Param : public detail::ParamBase<T> {
 public:
  // The texts are string literals.
  Param(const char* name, const T& fallback, const char* doc, const ParamOptions& options = {})
      : detail::ParamBase<T>(detail::bind<T>(name, &fallback, doc, options)) {}
  template <std::same_as<Required> Tag>
  Param(const char* name, Tag /*required*/, const char* doc, const ParamOptions& options = {})
      : detail::ParamBase<T>(detail::bind<T>(name, nullptr, doc, options)) {}
};

}  // namespace wavefuse::sdk
