// Loops. wavefuse/sdk.hpp leaves this header out, so that its names stay free in a plugin that has its own.
#pragma once

#include <cstdint>
#include <vector>

#include "wavefuse/abi/extensions.h"
#include "wavefuse/abi/feedback.h"
#include "wavefuse/sdk/array.hpp"

namespace wavefuse::sdk {

namespace detail {

inline const wf_builder_feedback& feedback() {
  const auto* table = static_cast<const wf_builder_feedback*>(WF_HOST_EXTENSION(&builder(), WF_BUILDER_FEEDBACK));
  if (table == nullptr) fail("this wavefuse has no loops or recurrences", "update wavefuse");
  return *table;
}

}  // namespace detail

// Runs `round(std::vector<Array>& carried, Array iteration)`, which assigns the next values, `times` times. If it
// returns an Array, that is one number, and the loop ends after a round in which it is not zero. Gives the last values,
// and then the number of rounds that ran. The round is described once or a few times, and its arrays are of no use
// outside it.
template <class Round>
std::vector<Array> repeat(std::int64_t times, const std::vector<Array>& first, const Round& round) {
  struct Closure {
    const Round& round;
    std::size_t count;
  } closure{round, first.size()};
  const auto describe = [](void* address, const wf_array* ids, wf_array iteration, wf_array* next, wf_array* until) {
    return detail::guarded(detail::builder().reporter, [&] {
      const Closure& own = *static_cast<Closure*>(address);
      std::vector<Array> carried = detail::arrays({ids, ids + own.count});
      if constexpr (std::is_void_v<std::invoke_result_t<Round, std::vector<Array>&, Array>>) {
        own.round(carried, Array(detail::Handle{iteration}));
      } else {
        *until = Array(own.round(carried, Array(detail::Handle{iteration}))).handle();
      }
      for (std::size_t i = 0; i < own.count; ++i) next[i] = carried.at(i).handle();
    });
  };
  const std::vector<wf_array> ids = detail::handles(first);
  const wf_loop loop{sizeof loop, detail::count(ids), ids.data(), times, &closure, describe};
  std::vector<wf_array> results(ids.size() + 1);
  detail::check(detail::feedback().repeat(detail::builder().reporter.context, &loop, results.data()));
  return detail::arrays(results);
}

// The same for one value, of which `round(Array)` returns the next.
template <std::invocable<Array> Round>
Array repeat(std::int64_t times, Array first, const Round& round) {
  return repeat(times, std::vector{first},
                [&](std::vector<Array>& carried, Array) { carried[0] = round(carried[0]); })[0];
}

}  // namespace wavefuse::sdk
