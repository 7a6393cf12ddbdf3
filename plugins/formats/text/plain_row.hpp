// The short way through a row of plain numbers, as programs write them: each is parsed where it stands.
#pragma once

#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

#include "formats/text/cells.hpp"

namespace wavefuse::plugins {

// Null if there is no number. Short whole numbers are common, and parse twice as fast as integers.
inline const char* scan_number(const char* at, const char* end, bool& whole, double& value) {
  if (whole) {
    std::int32_t integer = 0;
    const auto parsed = std::from_chars(at, end, integer);
    value = integer == 0 && at != end && *at == '-' ? -0.0 : integer;
    whole = parsed.ec == std::errc() && (parsed.ptr == end || (*parsed.ptr != '.' && (*parsed.ptr | ' ') != 'e'));
    if (whole) return parsed.ptr;
  }
  const auto parsed = std::from_chars(at, end, value);
  return parsed.ec == std::errc() ? parsed.ptr : nullptr;
}

struct ScannedColumn {
  bool wanted = false;
  bool whole = true;  // so far
  double value = 0;
};

// Sets the wanted columns' values. Gives false for a row that needs more care.
inline bool scan_plain_row(std::string_view words, char delimiter, std::span<ScannedColumn> columns) {
  const char* at = words.data();
  const char* const end = at + words.size();
  const auto skip_blanks = [&] {
    while (at != end && is_space(*at) && (*at == ' ' || delimiter != '\t')) ++at;
  };
  for (ScannedColumn& column : columns) {
    if (&column != columns.data() && (at == end || !(delimiter == ' ' ? is_space(*at++) : *at++ == delimiter)))
      return false;
    skip_blanks();
    if (column.wanted) {
      at = scan_number(at, end, column.whole, column.value);
      if (at == nullptr) return false;
      if (delimiter != ' ') skip_blanks();
    } else {
      if (at == end ? delimiter == ' ' : *at == '"' || *at == '\'' || *at == '#') return false;
      while (at != end && *at != delimiter && (*at != '\t' || delimiter != ' ')) ++at;
    }
  }
  skip_blanks();
  return at == end;
}

}  // namespace wavefuse::plugins
