// Text, cut into rows and cells.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/large_pages.hpp"
#include "plugin.hpp"

namespace wavefuse::plugins {

struct TextRow {
  int64_t line;
  std::string_view words;
};

using Cells = std::vector<std::string_view>;

// A space stands for any run of spaces and tabs.
inline constexpr std::string_view delimiters = "\t;|, ";

inline bool is_space(char letter) { return letter == ' ' || letter == '\t'; }
inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool contains(std::string_view words, char letter) { return words.find(letter) != std::string_view::npos; }

inline std::string_view trimmed(std::string_view words) {
  while (!words.empty() && is_space(words.front())) words.remove_prefix(1);
  while (!words.empty() && is_space(words.back())) words.remove_suffix(1);
  return words;
}

inline std::string_view trimmed(std::string_view words, std::string_view blanks) {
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

// The \n that ends the row at `start`, or the end of the text. A quoted cell may run over several lines.
inline std::size_t end_of_row(std::string_view content, std::size_t start) {
  std::size_t end = std::min(content.find('\n', start), content.size());
  for (std::size_t at = start; (at = content.substr(0, end).find('"', at)) != std::string_view::npos; ++at) {
    if (at > start && !contains(delimiters, content[at - 1])) continue;
    if (const std::size_t close = closing_quote(content, at); close != std::string_view::npos) at = close;
    if (at > end) end = std::min(content.find('\n', at), content.size());
  }
  return end;
}

inline std::size_t count_lines(std::string_view content) {
  // A narrow count lets the compiler take many bytes at a time.
  std::size_t lines = 1;
  for (std::size_t start = 0; start < content.size(); start += 128) {
    unsigned char count = 0;
    for (const char letter : content.substr(start, 128)) count += letter == '\n' ? 1 : 0;
    lines += count;
  }
  return lines;
}

struct TextLines {
  std::vector<TextRow> rows;
  std::vector<TextRow> comments;
  std::vector<TextRow> blanks;  // with nothing but delimiters and quotes, if that

  explicit TextLines(std::string_view content) {
    reserve_large(rows, count_lines(content));
    const bool has_quotes = contains(content, '"');
    int64_t line = 1;
    for (std::size_t start = 0; start < content.size();) {
      std::string_view words = content.substr(start, content.find('\n', start) - start);
      const int64_t first_line = line++;
      const bool starts_number = !words.empty() && (is_digit(words[0]) || words[0] == '-');
      const bool comment = !starts_number && is_comment(words);
      if (has_quotes && !comment && contains(words, '"')) {
        words = content.substr(start, end_of_row(content, start) - start);
        line += std::count(words.begin(), words.end(), '\n');
      }
      const bool blank = !starts_number && words.find_first_not_of("\t;|, \"") == std::string_view::npos;
      (comment ? comments : blank ? blanks : rows).push_back({first_line, words});
      start += words.size() + 1;
    }
  }
};

// Cells lose their quotes and the spaces around them. A comment at the end of the row is dropped.
inline void split_cells(std::string_view words, char delimiter, Cells& cells) {
  cells.clear();
  while (true) {
    while (!words.empty() && is_space(words[0]) && (words[0] == ' ' || delimiter != '\t')) words.remove_prefix(1);
    if (delimiter == ' ' && (words.empty() || words.starts_with('#'))) return;
    const std::size_t close =
        words.starts_with('"') || words.starts_with('\'') ? closing_quote(words, 0) : std::string_view::npos;
    const std::size_t from = close == std::string_view::npos ? 0 : close;
    const std::size_t end =
        delimiter == ' '
            ? std::find_if(words.begin() + from, words.end(), [](char each) { return is_space(each); }) - words.begin()
            : std::min(words.find(delimiter, from), words.size());
    std::string_view cell = trimmed(words.substr(0, end));
    if (from > 0 && cell.size() == close + 1) {
      cell = trimmed(cell.substr(1, close - 1));
    } else if (end == words.size()) {
      cell = trimmed(cell.substr(0, cell.find(" # ")));
    }
    cells.emplace_back(cell.data(), cell.size());
    if (end == words.size()) return;
    words.remove_prefix(end + 1);
  }
}

}  // namespace wavefuse::plugins
