// For a format that can mark stretches of a recording. Its Writer also has:
//
//   // Marks `count` indices of the slowest stored axis. It is called before `commit`, in any order.
//   void annotate(std::int64_t start, std::int64_t count, const std::string& label);
#pragma once

#include <string_view>

#include "wavefuse/abi/annotations.h"
#include "wavefuse/sdk/format.hpp"

namespace wavefuse::sdk {

namespace detail {

template <class Format>
static const void* annotating_extension(const char* name) {
  static constexpr wf_format_annotate table{
      sizeof table, 0, [](wf_writer* handle, std::int64_t start, std::int64_t count, const char* label) {
        auto& held = Opened<typename Format::Writer>::from(handle);
        return guarded(held.file->reporter, [&] { held.object.annotate(start, count, label); });
      }};
  if (std::string_view(name) == WF_FORMAT_ANNOTATE) return &table;
  const auto others = format<Format>("").extension;
  return others != nullptr ? others(name) : nullptr;
}

}  // namespace detail

// An entry for WAVEFUSE_PLUGIN, in place of `format`.
template <class Format>
wf_format annotating_format(const char* name) {
  wf_format table = format<Format>(name);
  table.extension = detail::annotating_extension<Format>;
  return table;
}

}  // namespace wavefuse::sdk
