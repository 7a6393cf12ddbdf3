// A parameter's value, of any type.
#pragma once

#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "wavefuse/abi/stage.h"
#include "wavefuse/sdk/error.hpp"

namespace wavefuse::sdk {

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

}  // namespace detail

// Nothing, a bool, a number, a word, or a list of values.
class Value {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Value() = default;
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  Value(T number) : real_(static_cast<double>(number)) {
    kind_ = std::is_same_v<T, bool> ? WF_VALUE_BOOL : std::is_integral_v<T> ? WF_VALUE_INTEGER : WF_VALUE_NUMBER;
    if constexpr (std::is_integral_v<T>) integer_ = static_cast<std::int64_t>(number);
  }
  Value(std::complex<double> number) : kind_(WF_VALUE_NUMBER), real_(number.real()), imag_(number.imag()) {}
  Value(const char* word) : kind_(WF_VALUE_TEXT), text_(word) {}
  Value(const std::string& word) : Value(word.c_str()) {}
  template <class T>
  Value(const std::vector<T>& items) : kind_(WF_VALUE_LIST), items_(items.begin(), items.end()) {}
  template <class T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}
  // NOLINTEND(google-explicit-constructor)

  explicit Value(const wf_value& value)
      : kind_(value.kind), integer_(value.integer), real_(value.real), imag_(value.imag) {
    if (is_text()) text_ = value.text;
    for (int i = 0; is_list() && i < value.count; ++i) items_.emplace_back(value.items[i]);
  }

  bool is_absent() const { return kind_ == WF_VALUE_ABSENT; }
  bool is_bool() const { return kind_ == WF_VALUE_BOOL; }
  bool is_number() const { return kind_ == WF_VALUE_INTEGER || kind_ == WF_VALUE_NUMBER; }
  bool is_text() const { return kind_ == WF_VALUE_TEXT; }
  bool is_list() const { return kind_ == WF_VALUE_LIST; }
  const std::vector<Value>& items() const { return items_; }

  // As any type that a Param can have. A mismatch fails, and points at `parameter`.
  template <class T>
  T as(const char* parameter) const {
    if constexpr (std::is_same_v<T, Value>) {
      return *this;
    } else if constexpr (detail::is_a<T, std::optional>) {
      return is_absent() ? T() : T(as<typename T::value_type>(parameter));
    } else if constexpr (detail::is_a<T, std::vector>) {
      if (!is_list()) return T{as<typename T::value_type>(parameter)};
      T list;
      for (const Value& item : items_) list.push_back(item.as<typename T::value_type>(parameter));
      return list;
    } else if constexpr (std::is_base_of_v<std::string, T>) {
      require(is_text(), parameter, "a word");
      return T{text_};
    } else if constexpr (std::is_same_v<T, bool>) {
      require(is_bool(), parameter, "true or false");
      return integer_ != 0;
    } else if constexpr (std::is_integral_v<T>) {
      require(kind_ == WF_VALUE_INTEGER, parameter, "a whole number");
      require(std::in_range<T>(integer_), parameter, "a smaller number");
      return static_cast<T>(integer_);
    } else if constexpr (std::is_floating_point_v<T>) {
      require(is_number() && imag_ == 0, parameter, "a real number");
      return static_cast<T>(real_);
    } else {
      require(is_number(), parameter, "a number");
      return T(real_, imag_);
    }
  }

  // Valid until this value changes or is converted again.
  wf_value to_abi() const {
    abi_items_.clear();
    for (const Value& item : items_) abi_items_.push_back(item.to_abi());
    return {kind_, static_cast<std::int32_t>(items_.size()), integer_, real_, imag_, text_.c_str(), abi_items_.data()};
  }

 private:
  static void require(bool holds, const char* parameter, const char* wanted) {
    if (!holds) fail(text("'", parameter, "' needs ", wanted), "", parameter);
  }

  std::int32_t kind_ = WF_VALUE_ABSENT;
  std::int64_t integer_ = 0;
  double real_ = 0;
  double imag_ = 0;
  std::string text_;
  std::vector<Value> items_;
  mutable std::vector<wf_value> abi_items_;
};

}  // namespace wavefuse::sdk
