// Finds the table in a text file: the rows that hold its numbers, and the names above them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/grid.hpp"
#include "formats/text/words.hpp"

namespace wavefuse::plugins {

// Its `rows` are those of the data alone.
class TextTable : public TextGrid {
 public:
  TextTable(const std::string& path, std::string_view content) : TextGrid(content) {
    if (numeric_count() == 0) {
      fail(text("'", path, "' holds no column of numbers",
                rows.empty() ? "" : text(": line ", rows.back().line, " is '", rows.back().words.substr(0, 60), "'")));
    }
    const auto first = rows.begin() + first_data_row();
    headings.assign(rows.begin(), first);
    rows.erase(rows.begin(), first);
    remove_footers();
    find_names();
    find_blank_columns();
    if (header_line == 0 && delimiter != ' ') name_from_wider_rows();
  }

  std::vector<TextRow> headings;    // all the rows above the data
  std::vector<TextRow> statistics;  // the rows of averages and the like below it
  int64_t header_line = 0;          // of the first row that names the columns

  // Whether a row reads 0, 1, 2 from a cell on, as pandas names columns that have no names.
  static bool is_numbered(const Cells& cells, std::size_t from) {
    for (std::size_t i = from; i < cells.size(); ++i) {
      if (cells[i] != std::to_string(i - from)) return false;
    }
    return cells.size() > from;
  }

  // Whether the first column starts with 0, 1, 2 or with 1, 2, 3.
  bool counts_rows() const {
    const std::size_t start = cells_of(rows[0].words).at(0) == "1" ? 1 : 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(rows.size(), 20); ++i) {
      if (label_of(cells_of(rows[i].words)) != std::to_string(start + i)) return false;
    }
    return true;
  }

 private:
  using RowIterator = std::vector<TextRow>::const_iterator;

  // Whether a row is meant as numbers, even if something is wrong with it. Reading it then says what.
  bool looks_like_data(const Cells& cells) const {
    const std::size_t numbers = numeric_cells(cells, is_number);
    const std::size_t gaps = numeric_cells(cells, is_missing);
    const std::size_t texts = numeric_cells(cells, [](std::string_view) { return true; }) - numbers - gaps;
    if (texts == 0) return numbers > 0 || (cells.size() == width() && gaps == numeric_count() && !cells.back().empty());
    return cells.size() == width() && numbers > 0 && numbers >= texts && (is_number(cells[0]) || !columns[0].numeric);
  }

  // Where rows start with a date, a setting such as Rate,1000 looks like data too. A header then comes between them.
  RowIterator past_settings(RowIterator first) const {
    const auto is_dated = [&](const TextRow& row) {
      const std::string_view label = label_of(cells_of(row.words));
      return !label.empty() && is_digit(label[0]);
    };
    if (columns[0].numeric || !is_dated(rows.back())) return first;
    const auto dated = std::find_if(first, rows.end(), is_dated);
    if (dated == first) return first;
    const Cells above = cells_of(dated[-1].words);
    const auto is_name = [](std::string_view cell) {
      return !is_number(cell) && !is_missing(cell) && !is_failure(cell);
    };
    return numeric_cells(above, is_name) == numeric_count() ? dated : first;
  }

  std::ptrdiff_t first_data_row() const {
    const auto is_clean = [&](const TextRow& row) {
      const Cells cells = cells_of(row.words);
      return cells.size() == width() && numeric_cells(cells, is_number) == numeric_count();
    };
    const auto is_data = [&](const TextRow& row) { return looks_like_data(cells_of(row.words)); };
    auto first = std::find_if(rows.begin(), rows.end(), is_clean);
    if (first == rows.end()) first = std::find_if(rows.begin(), rows.end() - 1, is_data);
    first = past_settings(first);
    while (first != rows.begin() && is_data(first[-1])) --first;
    // An empty cell above pandas' index shows that the numbers beside it are names.
    const Cells top = cells_of(first->words);
    const bool header = is_numbered(top, 1) && top[0].empty() && columns[0].numeric && first + 1 != rows.end();
    return first - rows.begin() + (header ? 1 : 0);
  }

  bool is_remark(const Cells& cells) const {
    const auto filled = std::count_if(cells.begin(), cells.end(), [](std::string_view cell) { return !cell.empty(); });
    const bool has_digit = std::any_of(cells[0].begin(), cells[0].end(), is_digit);
    return !has_digit && !is_missing(cells[0]) && !is_failure(cells[0]) &&
           std::none_of(cells.begin(), cells.end(), is_number) &&
           (cells.size() != width() || (filled == 1 && columns[0].numeric));
  }

  // Closing remarks, and a spreadsheet's totals and averages. Max may be a name, and a table may be all statistics.
  void remove_footers() {
    if (width() == 1) return;
    const bool has_data = !is_statistic(label_of(cells_of(rows[0].words)));
    std::size_t kept = rows.size();
    for (std::size_t i = rows.size() - 1; i > 0; --i) {
      const Cells cells = cells_of(rows[i].words);
      const std::string_view label = label_of(cells);
      if (cells.empty() || !((has_data ? is_statistic(label) : is_total(label)) || is_remark(cells))) break;
      if (is_total(label) || is_average(label) || columns[0].numeric || (kept == i + 1 && is_remark(cells))) kept = i;
    }
    std::copy_if(rows.begin() + kept, rows.end(), std::back_inserter(statistics), [&](const TextRow& row) {
      const Cells cells = cells_of(row.words);
      return !is_total(label_of(cells)) && !is_remark(cells);
    });
    rows.resize(kept);
  }

  // Whether a row has something over each numeric column, the first aside.
  bool covers_numbers(const Cells& cells) const {
    const std::size_t named = numeric_cells(cells, [](std::string_view cell) { return !cell.empty(); });
    return named + (!cells.empty() && cells[0].empty() ? 1 : 0) >= numeric_count();
  }

  // R writes no cell above its row names. It quotes them and the header, unless it is told not to.
  bool lacks_first_cell(const TextRow& heading, const Cells& cells) const {
    if (cells.size() + 1 != width() || cells.empty() || header_line != 0 || heading.line != headings.back().line)
      return false;
    const Cells top = cells_of(rows[0].words);
    if (top.size() != width() || top.back().empty()) return false;
    if (heading.words.starts_with('"') && rows[0].words.starts_with('"') &&
        (!rows[0].words.ends_with('"') || counts_rows()))
      return true;
    return !covers_numbers(cells) && (!columns[0].numeric || counts_rows());
  }

  void add_names(const Cells& cells) {
    for (std::size_t i = 0; i < std::min(width(), cells.size()); ++i) {
      if (!cells[i].empty() && !columns[i].blank) columns[i].names.emplace_back(cells[i]);
    }
  }

  void try_header(int64_t line, const Cells& cells) {
    if (cells.size() > width() + 1 || (cells.size() > width() && !cells.back().empty()) || !covers_numbers(cells))
      return;
    add_names(cells);
    if (header_line == 0) header_line = line;
  }

  void find_names() {
    for (const TextRow& heading : headings) {
      Cells cells = cells_of(heading.words);
      if (lacks_first_cell(heading, cells)) cells.insert(cells.begin(), "");
      try_header(heading.line, cells);
    }
    // numpy.savetxt writes its header as a comment.
    for (const TextRow& comment : comments) {
      if (header_line != 0 || comment.line != rows[0].line - 1) continue;
      const Cells cells = cells_of(trimmed(comment.words, "#%/ \t"));
      if (cells.size() == width()) try_header(comment.line, cells);
    }
  }

  // Oscilloscopes put their settings to the right of the header.
  void name_from_wider_rows() {
    for (const TextRow& heading : headings) {
      if (const Cells cells = cells_of(heading.words); cells.size() > width() && covers_numbers(cells))
        add_names(cells);
    }
  }

  // As left by a delimiter at the end of each row, or between two blocks of a sheet.
  void find_blank_columns() {
    std::size_t count = 0;
    for (TextColumn& column : columns) {
      column.blank = !column.numeric && column.names.empty();
      count += column.blank ? 1 : 0;
    }
    Cells cells;
    for (auto row = rows.begin(); row != rows.end() && count > 0; ++row) {
      split_cells(row->words, delimiter, cells);
      for (std::size_t i = 0; i < std::min(width(), cells.size()); ++i) {
        if (!cells[i].empty() && std::exchange(columns[i].blank, false)) --count;
      }
    }
  }
};

}  // namespace wavefuse::plugins
