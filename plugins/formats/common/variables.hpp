// Picking one of a file's arrays.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

inline std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 50;
  std::string all;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) all += (i == 0 ? "" : ", ") + names[i];
  return names.size() > most ? text(all, " and ", names.size() - most, " more") : all;
}

// The position in `names` of the one that `select` asks for, or of the only one.
inline std::size_t choose_variable(const File& file, const std::vector<std::string>& names, const std::string& select) {
  if (names.empty()) fail(text("'", file.path(), "' holds no array of numbers"));
  const auto found = std::find(names.begin(), names.end(), select);
  if (found != names.end()) return found - names.begin();
  if (names.size() == 1 && (select.empty() || file.inherits_select())) return 0;
  const std::string hint = text("pick one with 'select: ", names[0], "', or with -i NAME=FILE#", names[0]);
  if (select.empty()) fail(text("'", file.path(), "' holds several arrays: ", listed(names)), hint);
  fail(text("'", file.path(), "' has no array of numbers named '", select, "'; it holds ", listed(names)), hint,
       "select");
}

// The same among arrays of which some are unlikely to be meant, such as a mask beside a signal. They need a `select`.
inline std::size_t choose_variable(const File& file, const std::vector<std::string>& names, const std::string& select,
                                   const std::vector<bool>& likely) {
  const bool named = std::count(names.begin(), names.end(), select) > 0 || (!select.empty() && !file.inherits_select());
  if (named || names.size() == 1 || std::count(likely.begin(), likely.end(), true) != 1)
    return choose_variable(file, names, select);
  const std::size_t position = std::find(likely.begin(), likely.end(), true) - likely.begin();
  file.warn(text("'", file.path(), "' holds several arrays: ", listed(names), ". Reading '", names[position],
                 "'; say which with 'select: ", names[position], "'"));
  return position;
}

// The name to write an output under.
inline std::string variable_name(const File& file) { return file.select().empty() ? file.name() : file.select(); }

}  // namespace wavefuse::plugins
