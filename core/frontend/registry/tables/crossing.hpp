// What crosses between a stage and its builder: checks what a plugin passes, and lets no exception out.
#pragma once

#include <fmt/core.h>

#include <span>

#include "frontend/registry/stage_call.hpp"

namespace wavefuse::core::crossing {

inline StageCall& call_of(wf_context* context) { return *reinterpret_cast<StageCall*>(context); }
inline Builder& builder_of(const StageCall& call) { return call.context.scope.builder(); }

// Adapts `Result function(StageCall&, Arguments...)` to `wf_status (wf_context*, Arguments..., Result*)`.
template <auto function>
struct Guarded;
template <class Result, class... Parameters, Result (*function)(StageCall&, Parameters...)>
struct Guarded<function> {
  template <class Out>
  static wf_status run(wf_context* context, Parameters... parameters, Out* result) {
    StageCall& call = call_of(context);
    try {
      if (result == nullptr) call.invalid("the place for a result is null");
      const Result value = function(call, parameters...);
      if constexpr (!std::is_same_v<Result, Out>) {
        std::copy(value.begin(), value.end(), result);
      } else if constexpr (requires { value.size; }) {
        write_sized(*result, value, call.stage.first_release);
      } else {
        *result = value;
      }
      return WF_OK;
    } catch (...) {
      call.failure = std::current_exception();
      return WF_FAILED;
    }
  }
};

template <class Item>
std::span<const Item> list(const StageCall& call, const Item* items, std::int32_t count) {
  if (count < 0 || (count > 0 && items == nullptr)) call.invalid("a list is null, or its length is negative");
  return {items, static_cast<std::size_t>(count)};
}

template <class Enum>
Enum option(const StageCall& call, std::int32_t value, std::int32_t last, std::string_view what) {
  if (value < 0 || value > last) call.invalid(fmt::format("{} is not {}", value, what));
  return static_cast<Enum>(value);
}

std::vector<int> integers(const StageCall& call, const std::int32_t* items, std::int32_t count);
std::vector<NodeId> nodes(const StageCall& call, const wf_array* handles, std::int32_t count);
DType dtype_of(const StageCall& call, wf_dtype dtype);
Extent extent_of(const StageCall& call, wf_extent extent);
// Equal lengths get equal handles.
wf_extent handle_of(StageCall& call, const Extent& extent);
Shape shape_from(const StageCall& call, const wf_extent* extents, std::int32_t rank);

wf_reporter reporter_for(StageCall& call);
wf_builder builder_table(StageCall& call);

}  // namespace wavefuse::core::crossing
