// Sorting, and statistics of a window that slides. All take real values. wavefuse/sdk.hpp leaves this header out.
#pragma once

#include <cstdint>

#include "wavefuse/abi/order.h"
#include "wavefuse/sdk/array.hpp"

namespace wavefuse::sdk {

namespace detail {

template <class Function, class... Arguments>
Array order(Function wf_builder_order::*function, Array x, Arguments... arguments) {
  const wf_builder& host = builder();
  const auto* table = static_cast<const wf_builder_order*>(WF_HOST_EXTENSION(&host, WF_BUILDER_ORDER));
  if (table == nullptr) fail("this wavefuse cannot sort", "update wavefuse");
  Handle result{};
  check((table->*function)(host.reporter.context, x.handle(), arguments..., &result.id));
  return Array(result);
}

}  // namespace detail

// Ascending, with NaN last. It keeps the dtype.
inline Array sort(Array x, int axis) { return detail::order(&wf_builder_order::sort, x, axis); }

// The median of each box that lies wholly inside x. `box` has a length for each axis. A NaN in a box gives NaN.
inline Array median(Array x, const Sizes& box) {
  return detail::order(&wf_builder_order::median, x, box.data(), detail::count(box));
}

// For each place at least `reach` from both ends, the sum of the values from `nearest` to `reach` places away from it.
inline Array window_sum(Array x, int axis, std::int64_t nearest, std::int64_t reach) {
  return detail::order(&wf_builder_order::window_sum, x, axis, nearest, reach);
}

}  // namespace wavefuse::sdk
