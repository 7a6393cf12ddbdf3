// Lengths that may not be known yet, and the way to the host's builder.
#pragma once

#include <concepts>
#include <cstdint>
#include <vector>

#include "wavefuse/abi/stage.h"
#include "wavefuse/sdk/param.hpp"

namespace wavefuse::sdk {

namespace detail {

// Set while a stage builds.
[[gnu::visibility("hidden")]] inline thread_local const wf_builder* current_builder = nullptr;

inline const wf_builder& builder() {
  if (current_builder == nullptr) fail("arrays exist only while a stage's operator() runs");
  return *current_builder;
}

// Calls a function of the builder, whose last argument receives `result`.
template <class Result, class Function, class... Arguments>
Result ask(Result result, Function wf_builder::*function, Arguments... arguments) {
  const wf_builder& table = builder();
  check((table.*function)(table.reporter.context, arguments..., &result));
  return result;
}

template <class List>
std::int32_t count(const List& list) {
  return static_cast<std::int32_t>(list.size());
}

}  // namespace detail

// A length. On a pipe one axis has no known length: a stage that keeps to Extent arithmetic works there too.
class Extent {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::integral T>
  Extent(T value) : handle_{static_cast<std::int64_t>(value), 0} {}
  template <std::integral T>
  Extent(const Param<T>& value) : Extent(static_cast<T>(value)) {}
  // NOLINTEND(google-explicit-constructor)
  explicit Extent(wf_extent handle) : handle_(handle) {}

  wf_extent handle() const { return handle_; }
  bool known() const { return handle_.symbol == 0; }
  // Fails, naming the stage, if the length is not known.
  std::int64_t value() const {
    return known() ? handle_.value : detail::ask(std::int64_t{}, &wf_builder::extent_value, handle_);
  }

  friend Extent operator+(Extent a, Extent b) { return apply(WF_EXTENT_ADD, a, b); }
  friend Extent operator-(Extent a, Extent b) { return apply(WF_EXTENT_SUBTRACT, a, b); }
  friend Extent operator*(Extent a, Extent b) { return apply(WF_EXTENT_MULTIPLY, a, b); }
  // Rounds down.
  friend Extent operator/(Extent a, Extent b) { return apply(WF_EXTENT_DIVIDE, a, b); }
  friend Extent min(Extent a, Extent b) { return apply(WF_EXTENT_MIN, a, b); }
  friend Extent max(Extent a, Extent b) { return apply(WF_EXTENT_MAX, a, b); }

 private:
  static Extent apply(std::int32_t op, Extent a, Extent b) {
    return Extent(detail::ask(wf_extent{}, &wf_builder::extent_op, op, a.handle_, b.handle_));
  }

  wf_extent handle_;
};

using Shape = std::vector<Extent>;

}  // namespace wavefuse::sdk
