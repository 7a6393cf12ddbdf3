// Oscillators that can be retuned, and formats that read from an address.
//
// A source is a format whose `extensions` are schemes, such as "udp://". Its Reader's constructor opens nothing, and it
// has `cancel` and these:
//
//   // Fails if it could not be tuned so. It may run on any thread, beside any other call.
//   void check(const Tuning&) const;
//   // The first call starts receiving. Later ones come when a live parameter has changed the tuning.
//   void tune(const Tuning&);
#pragma once

#include <string>
#include <string_view>

#include "wavefuse/abi/live.h"
#include "wavefuse/sdk.hpp"

namespace wavefuse::sdk {

// index(like, axis) * step, as an oscillator's phase in turns. It does not jump when a live parameter changes `step`.
inline Array turns(Array like, int axis, double step) {
  const wf_builder& builder = detail::builder();
  const auto* table = static_cast<const wf_builder_turns*>(WF_HOST_EXTENSION(&builder, WF_BUILDER_TURNS));
  if (table == nullptr) return index(like, axis) * step;
  wf_array result{};
  detail::check(table->turns(builder.reporter.context, like.handle(), axis, step, &result));
  return Array(detail::Handle{result});
}

struct Tuning {
  std::string address;  // with the parameters' present values in it
  double rate = 0;      // samples a second, or 0 if the input gives none
  double center = 0;    // in Hz, or 0
};

namespace detail {

template <class Reader, auto member>
wf_status pass_tuning(wf_reader* handle, const wf_tuning* tuning) {
  Opened<Reader>& held = Opened<Reader>::from(handle);
  return guarded(held.file->reporter, [&] { (held.object.*member)({tuning->address, tuning->rate, tuning->center}); });
}

template <class Reader>
static const void* source_extension(const char* name) {
  static constexpr wf_format_source source{sizeof source, 0, pass_tuning<Reader, &Reader::check>,
                                           pass_tuning<Reader, &Reader::tune>};
  return std::string_view(name) == WF_FORMAT_SOURCE ? &source : reader_extension<Reader>(name);
}

}  // namespace detail

// An entry for WAVEFUSE_PLUGIN, in place of format<Format>(name).
template <class Format>
wf_format source(const char* name) {
  wf_format table = format<Format>(name);
  table.extension = detail::source_extension<typename Format::Reader>;
  return table;
}

}  // namespace wavefuse::sdk
