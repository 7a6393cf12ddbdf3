// Text, cut into rows and cells.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "common/plugin.hpp"

namespace wavefuse::plugins {

struct TextRow {
  int64_t line;
  std::string_view words;
};

// A space stands for any run of spaces and tabs.
inline constexpr std::string_view delimiters = "\t;|, ";

inline std::string_view trimmed(std::string_view words, std::string_view blanks = " \t") {
  const std::size_t first = words.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : words.substr(first, words.find_last_not_of(blanks) - first + 1);
}

// Where the quotation that opens at `start` closes, if it is a whole cell. Two quotes stand for one.
inline std::size_t closing_quote(std::string_view words, std::size_t start) {
  std::size_t at = words.find(words[start], start + 1);
  while (at != std::string_view::npos && at + 1 < words.size() && words[at + 1] == words[start])
    at = words.find(words[start], at + 2);
  if (at == std::string_view::npos || at + 1 == words.size()) return at;
  return words[at + 1] == '\n' || delimiters.find(words[at + 1]) != std::string_view::npos ? at
                                                                                           : std::string_view::npos;
}

inline bool is_comment(std::string_view words) {
  words = trimmed(words);
  if (words.starts_with("#N/A") || words.starts_with("#DIV") || words.starts_with("#VALUE") ||
      words.starts_with("#NUM!") || words.starts_with("#REF!"))
    return false;
  return words.starts_with('#') || words.starts_with('%') || words.starts_with("//");
}

// Leaves out blank rows. A quoted cell may run over several lines.
inline std::vector<TextRow> rows_of(std::string_view content) {
  std::vector<TextRow> rows;
  int64_t line = 1;
  for (std::size_t start = 0, end = 0; start < content.size(); start = end + 1) {
    const bool comment = is_comment(content.substr(start, 16));
    for (end = start; end < content.size() && content[end] != '\n'; ++end) {
      const bool opens = content[end] == '"' && !comment &&
                         (end == start || delimiters.find(content[end - 1]) != std::string_view::npos);
      if (const std::size_t close = opens ? closing_quote(content, end) : std::string_view::npos;
          close != std::string_view::npos)
        end = close;
    }
    const std::string_view words = content.substr(start, end - start);
    if (words.find_first_not_of("\t;|, \"") != std::string_view::npos) rows.push_back({line, words});
    line += 1 + std::count(words.begin(), words.end(), '\n');
  }
  return rows;
}

// Cells lose their quotes and the spaces around them. A comment at the end of the row is dropped.
inline void split_cells(std::string_view words, char delimiter, std::vector<std::string_view>& cells) {
  const std::string_view blanks = delimiter == '\t' ? " " : " \t";
  const std::string_view ends = delimiter == ' ' ? blanks : std::string_view(&delimiter, 1);
  cells.clear();
  while (true) {
    words = trimmed(words, blanks);
    if (delimiter == ' ' && (words.empty() || words.starts_with('#'))) return;
    const std::size_t close =
        words.starts_with('"') || words.starts_with('\'') ? closing_quote(words, 0) : std::string_view::npos;
    const bool quoted = close != std::string_view::npos;
    const std::size_t end = words.find_first_of(ends, quoted ? close : 0);
    const std::string_view cell = trimmed(words.substr(0, end));
    if (quoted && cell.size() == close + 1) {
      cells.push_back(trimmed(cell.substr(1, close - 1)));
    } else if (const std::size_t remark = cell.find(" # ");
               remark != std::string_view::npos && end == std::string_view::npos) {
      cells.push_back(trimmed(cell.substr(0, remark)));
    } else {
      cells.push_back(cell);
    }
    if (end == std::string_view::npos) return;
    words.remove_prefix(end + 1);
  }
}

}  // namespace wavefuse::plugins
