// Warnings of the rows that a table may have taken, or left out, wrongly.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "formats/text/selection.hpp"

namespace wavefuse::plugins {

class TextDoubts {
 public:
  TextDoubts(const File& file, const TextTable& table) : file_(file), table_(table) {}

  void warn() const {
    warn_of(failed_readings(), "is taken as a heading, but may be a reading that failed",
            "write nan for a missing value, or start the line with #");
    warn_of(empty_rows(), "is empty and is left out, so the samples after it move up",
            "write nan if a value is missing there, or start the line with #");
    warn_of(numbered_header(), "is read as data, but may be the numbers that pandas gives to columns",
            "start the line with # if it is, and add a line of names above it if not");
    warn_of(table_.statistics, "is left out as a summary of the rows above", "start the line with # to say so");
    warn_of(labelled_rows(), "is read as data, but may be a summary", "start the line with # to leave it out");
  }

 private:
  using Rows = std::vector<TextRow>;

  void warn_of(const Rows& rows, const char* doubt, const char* remedy) const {
    if (rows.empty()) return;
    const std::string_view words = trimmed(rows[0].words).substr(0, 60);
    file_.warn(text(place_of(file_, rows[0]), ": ", words.empty() ? "the row" : text("'", words, "'"), " ", doubt,
                    rows.size() > 1 ? text(" (and ", rows.size() - 1, " more like it)") : "", "; ", remedy));
  }

  // Below a header, a row of units or of more names is usual. Anything that resembles data is not.
  bool resembles_data(const Cells& cells, const Cells& above) const {
    const auto starts_with_digit = [](std::string_view cell) { return !cell.empty() && is_digit(cell[0]); };
    if (table_.numeric_cells(cells, is_failure) > 0 ||
        table_.numeric_cells(cells, is_missing) == table_.numeric_count())
      return true;
    if (table_.numeric_cells(cells, is_unit) == table_.numeric_count()) return false;
    if (cells == above || std::any_of(cells.begin(), cells.end(), starts_with_digit)) return true;
    // In one column, only the look of the line above tells a title and a name from a name and a reading.
    return cells.size() == 1 && !above.empty() && above[0].find_first_of(" :=") == std::string_view::npos;
  }

  // With no header above it, a row is itself the header, unless it has a number or a failure in it. Of those, 'error'
  // is a likely name, and 'ERR' is not.
  bool is_odd_header(const Cells& cells) const {
    const auto is_odd = [](std::string_view cell) {
      const auto is_lower = [](unsigned char letter) { return std::islower(letter) != 0; };
      return is_number(cell) || (is_failure(cell) && std::none_of(cell.begin(), cell.end(), is_lower));
    };
    return table_.numeric_cells(cells, is_odd) > 0 && !(cells[0].empty() && TextTable::is_numbered(cells, 1));
  }

  // The rows just above the data.
  Rows failed_readings() const {
    const Rows& headings = table_.headings;
    const std::string select = lower_case(file_.select());
    const auto is_selected = [&](std::string_view cell) {
      return !cell.empty() && !is_number(cell) && lower_case(std::string(cell)) == select;
    };
    auto first = headings.end();
    for (; first != headings.begin(); --first) {
      const TextRow& row = first[-1];
      const Cells cells = table_.cells_of(row.words);
      if (cells.size() != table_.width() || std::any_of(cells.begin(), cells.end(), is_selected)) break;
      const bool below_header = table_.header_line != 0 && table_.header_line < row.line;
      if (!(below_header ? resembles_data(cells, table_.cells_of(first[-2].words)) : is_odd_header(cells))) break;
    }
    return {first, headings.end()};
  }

  // pandas writes a row of missing values as commas, or in one column as "". A spreadsheet leaves that line blank.
  Rows empty_rows() const {
    const int64_t top = table_.rows.front().line;
    const int64_t bottom = table_.rows.back().line;
    const bool double_spaced = table_.blanks.size() + 1 >= table_.rows.size() && table_.rows.size() > 2;
    const int64_t heading = table_.headings.empty() ? 0 : table_.headings.back().line;
    Rows found;
    for (const TextRow& row : table_.blanks) {
      const bool has_cells =
          contains(row.words, '"') || (table_.delimiter != ' ' && contains(row.words, table_.delimiter));
      const bool within = row.line > (has_cells && table_.header_line != 0 ? heading : top) &&
                          (row.line < bottom || trimmed(row.words) == "\"\"");
      if (within && (has_cells || (table_.width() == 1 && !double_spaced))) found.push_back(row);
    }
    return found;
  }

  // A row of 0, or of 0 and 1, is common in data too, so the rows below must look different.
  Rows numbered_header() const {
    const Cells top = table_.cells_of(table_.rows[0].words);
    if (table_.header_line != 0 || table_.rows.size() < 2 || !TextTable::is_numbered(top, 0)) return {};
    const auto has_point = [](const TextRow& row) { return row.words.find_first_of(".e") != std::string_view::npos; };
    const bool differs =
        top.size() > 2 || (top.size() == 2 ? label_of(table_.cells_of(table_.rows[1].words)) != "1"
                                           : std::all_of(table_.rows.begin() + 1, table_.rows.end(), has_point));
    return differs ? Rows{table_.rows[0]} : Rows{};
  }

  static bool starts_with_word(std::string_view words) {
    if (is_digit(words[0]) || words[0] == '-') return false;
    return std::isalpha(static_cast<unsigned char>(words[words.find_first_not_of("\t;|, \"")])) != 0;
  }

  // Rows that are named as a statistic is, and a last row that alone has no number at its start.
  Rows labelled_rows() const {
    Rows found;
    Cells cells;
    for (const TextRow& row : table_.rows) {
      const bool last = &row == &table_.rows.back();
      if (!last && !starts_with_word(row.words)) continue;
      split_cells(row.words, table_.delimiter, cells);
      if (is_statistic(label_of(cells)) || (last && table_.columns[0].numeric && !is_number(cells.at(0))))
        found.push_back(row);
    }
    return found;
  }

  const File& file_;
  const TextTable& table_;
};

}  // namespace wavefuse::plugins
