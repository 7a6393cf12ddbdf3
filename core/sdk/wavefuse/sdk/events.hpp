// Events: axes whose length depends on the data. Other operations can follow, on a pipe too.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wavefuse/abi/events.h"
#include "wavefuse/sdk/array.hpp"

namespace wavefuse::sdk {

namespace detail {

template <class Function, class... Arguments>
Array make_events(Function wf_builder_events::*function, Arguments... arguments) {
  const auto* table = static_cast<const wf_builder_events*>(WF_HOST_EXTENSION(&builder(), WF_BUILDER_EVENTS));
  if (table == nullptr) fail("this wavefuse has no events", "update wavefuse");
  wf_array id = 0;
  check((table->*function)(builder().reporter.context, arguments..., &id));
  return Array(Handle{id});
}

// What stands behind a wf_sieve_run.
template <class Sieve>
struct SieveRun {
  Sieve sieve;
  std::vector<double> events;

  static wf_sieve_run* begin(const double* settings, std::int32_t count) noexcept try {
    return reinterpret_cast<wf_sieve_run*>(new SieveRun{Sieve(std::span(settings, settings + count)), {}});
  } catch (...) {
    return nullptr;
  }
  static wf_status take(wf_sieve_run* handle, const double* candidates, std::int64_t count, std::int64_t reached,
                        std::int32_t last, const double** events, std::int64_t* event_count) noexcept try {
    SieveRun& run = *reinterpret_cast<SieveRun*>(handle);
    run.events.clear();
    for (std::int64_t i = 0; i < count; ++i, candidates += 1 + Sieve::values) {
      run.sieve.take(static_cast<std::int64_t>(*candidates), candidates + 1, run.events);
    }
    run.sieve.reach(reached, last != 0, run.events);
    *events = run.events.data();
    *event_count = static_cast<std::int64_t>(run.events.size()) / Sieve::width;
    return WF_OK;
  } catch (...) {
    return WF_FAILED;
  }
  static void end(wf_sieve_run* handle) noexcept { delete reinterpret_cast<SieveRun*>(handle); }
};

}  // namespace detail

// The places of the last axis where the 1-D `keep` is not zero. Values that are compacted by one `keep` share their
// length, so they can be combined.
inline Array compact(Array values, Array keep) {
  return detail::make_events(&wf_builder_events::compact, values.handle(), keep.handle());
}

// For events that depend on one another. The device compacts real 1-D `values`, and a Sieve on the host turns those
// candidates into float64 (width, events). Both of its calls append the events that have become certain.
//
//   struct Sieve {
//     static constexpr int values = 1;  // of a candidate
//     static constexpr int width = 2;   // of an event
//     explicit Sieve(std::span<const double> settings);
//     void take(std::int64_t place, const double* values, std::vector<double>& events);
//     // No later candidate has a place below this. In the `last` call it is the length of the axis.
//     void reach(std::int64_t place, bool last, std::vector<double>& events);
//   };
template <class Sieve>
Array sift(const std::vector<double>& settings, const std::array<Array, Sieve::values>& values, Array keep) {
  using Run = detail::SieveRun<Sieve>;
  const wf_sieve table{sizeof table, Sieve::width, Run::begin, Run::take, Run::end};
  return detail::make_events(&wf_builder_events::sift, &table, settings.data(), detail::count(settings),
                             detail::handles(values).data(), detail::count(values), keep.handle());
}

// Replaces the last axis with (size, starts): the samples from each start, with zeros outside the signal. Unlike
// `gather`, it works where the signal is a pipe and the starts are its events.
inline Array excerpt(Array signal, Array starts, std::int64_t size) {
  return detail::make_events(&wf_builder_events::excerpt, signal.handle(), starts.handle(), size);
}

}  // namespace wavefuse::sdk
