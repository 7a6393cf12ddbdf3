// The stretches of a SigMF recording. A new one starts where the radio was retuned, or where samples were lost.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>
#include <string>
#include <vector>

#include "formats/common/samples.hpp"

namespace wavefuse::plugins {

struct Capture {
  int64_t start = 0;  // in the data file, in samples
  int64_t header_bytes = 0;
  optional<double> frequency = {};
  optional<int64_t> global_index = {};
  optional<double> time = {};
};

// From a time such as 2024-01-31T10:00:00.25Z.
inline optional<double> seconds_since_1970(const std::string& datetime) {
  std::tm fields{};
  const char* const rest = ::strptime(datetime.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest == nullptr) return {};
  double fraction = 0;
  if (*rest == '.') std::from_chars(rest, datetime.data() + datetime.size(), fraction, std::chars_format::fixed);
  return static_cast<double>(::timegm(&fields)) + fraction;
}

// The seconds that two captures' times leave unaccounted for, or 0 if that may be a clock's error or its rounding.
inline double pause_between(const Capture& before, const Capture& after, const Axis& time) {
  if (!before.time || !after.time || time.stated == 0) return 0;
  const double pause = *after.time - *before.time - static_cast<double>(after.start - before.start) * time.step;
  const bool rounded = *before.time == std::floor(*before.time) && *after.time == std::floor(*after.time);
  return std::abs(pause) < (rounded ? 1 : 0.02) ? 0 : std::round(pause * 1000) / 1000;
}

// What changes between two captures, if anything does.
inline std::string break_between(const Capture& before, const Capture& after, double frequency, const Axis& time) {
  if (after.frequency && *after.frequency != frequency)
    return text("is retuned from ", frequency, " Hz to ", *after.frequency, " Hz");
  if (!after.global_index) {
    const double pause = pause_between(before, after, time);
    return pause == 0 ? "" : text("has a gap of ", pause, " s");
  }
  const int64_t lost = *after.global_index - before.global_index.value_or(before.start) - (after.start - before.start);
  return lost == 0 ? "" : text("has a gap of ", lost, " samples");
}

// N, of `select: captures/N`.
inline optional<std::size_t> selected_capture(const File& file, std::size_t count) {
  constexpr std::string_view prefix = "captures/";
  const std::string select = file.select();
  if (!select.starts_with(prefix)) return {};
  std::size_t index = 0;
  const auto parsed = std::from_chars(select.data() + prefix.size(), select.data() + select.size(), index);
  if (parsed.ec == std::errc() && parsed.ptr == select.data() + select.size() && index < count) return index;
  fail(text("'", file.path(), "' has no '", select, "'"), text("select from captures/0 to captures/", count - 1),
       "select");
}

// Narrows a source to the selected capture. With none selected, it warns of what joining them hides.
inline void apply_captures(const File& file, std::vector<Capture> captures, SampleSource& source) {
  if (captures.empty()) captures.emplace_back();
  const optional<std::size_t> selected = selected_capture(file, captures.size());
  std::vector<std::string> breaks;
  double frequency = 0;
  for (std::size_t i = 0; i <= selected.value_or(captures.size() - 1); ++i) {
    Capture& capture = captures[i];
    if (i > 0 && !selected) {
      if (capture.header_bytes > 0) {
        fail(text("'", file.path(), "' has headers between its captures, so they cannot be joined"),
             "read one with 'select: captures/0'");
      }
      const Capture& before = captures[i - 1];
      if (const std::string change = break_between(before, capture, frequency, source.time); !change.empty())
        breaks.push_back(text(change, " at sample ", capture.start, ", where capture ", i, " starts"));
      if (!capture.global_index && before.global_index)
        capture.global_index = *before.global_index + capture.start - before.start;
    }
    frequency = capture.frequency.value_or(frequency);
    source.header_bytes = std::min(source.header_bytes + capture.header_bytes, int64_t{1} << 60);
  }
  source.time.centre = selected ? frequency : captures[0].frequency.value_or(0);
  if (selected) {
    source.first_sample = captures[*selected].start;
    if (*selected + 1 < captures.size()) source.end_sample = captures[*selected + 1].start;
    if (source.end_sample.value_or(source.first_sample) < source.first_sample)
      fail(text("'", file.path(), "' needs its captures in the order of 'core:sample_start'"));
  } else if (!breaks.empty()) {
    file.warn(text(
        "'", file.path(), "' ", breaks[0],
        breaks.size() > 1 ? text(", and has ", breaks.size() - 1, " more such breaks") : "",
        ". Its captures are joined as they lie, with the first one's frequency; read one with 'select: captures/1'"));
  }
}

}  // namespace wavefuse::plugins
