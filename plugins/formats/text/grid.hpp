// Finds the table in a text file: its delimiter, its columns, and the row at which its numbers start.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/datatype.hpp"
#include "text/numbers.hpp"

namespace wavefuse::plugins {

class TextTable {
 public:
  using Cells = std::vector<std::string_view>;

  struct Column {
    std::size_t position;
    bool numeric = false;
    std::vector<std::string> names = {};  // from the rows above the numbers, the first row first
  };

  // `content` outlives the table.
  TextTable(const std::string& path, std::string_view content) {
    std::vector<TextRow> comments;
    for (const TextRow& row : rows_of(content)) (is_comment(row.words) ? comments : rows).push_back(row);
    choose_delimiter();
    if (numeric_count() == 0) {
      fail(text("'", path, "' holds no column of numbers",
                rows.empty() ? "" : text(": line ", rows.back().line, " is '", rows.back().words.substr(0, 60), "'")));
    }
    const auto first = rows.begin() + first_data_row();
    for (auto row = rows.begin(); row != first; ++row) add_names(row->words);
    if (!has_header()) name_from_comment(comments, first->line);
    rows.erase(rows.begin(), first);
    while (is_footer(cells_of(rows.back().words))) rows.pop_back();
    std::erase_if(columns, [&](const Column& column) { return is_blank(column); });
  }

  char delimiter = ',';
  std::size_t width = 0;  // cells in a row
  std::vector<Column> columns;
  std::vector<TextRow> rows;

  bool has_header() const {
    return std::any_of(columns.begin(), columns.end(), [](const Column& column) { return !column.names.empty(); });
  }
  Cells cells_of(std::string_view words) const {
    Cells cells;
    split_cells(words, delimiter, cells);
    return cells;
  }

 private:
  // Up to a few hundred rows, spread over the file.
  std::vector<Cells> sample() const {
    std::vector<Cells> picked;
    for (std::size_t i = 0; i < rows.size(); i += rows.size() / 200 + 1)
      picked.push_back(cells_of(rows[rows.size() - 1 - i].words));
    return picked;
  }

  // Sets the columns as the delimiter gives them, from the commonest width among the rows with a number.
  void find_columns() {
    const std::vector<Cells> picked = sample();
    std::map<std::size_t, int> widths;
    width = 0;
    for (const Cells& cells : picked) {
      if (std::any_of(cells.begin(), cells.end(), is_number) && ++widths[cells.size()] > widths[width])
        width = cells.size();
    }
    columns.clear();
    for (std::size_t position = 0; position < width; ++position) {
      int numbers = 0;
      int texts = 0;  // below the first number; those above it are headings
      for (auto cells = picked.rbegin(); cells != picked.rend(); ++cells) {
        if (cells->size() != width || is_missing((*cells)[position])) continue;
        const bool numeric = is_number((*cells)[position]);
        numbers += numeric ? 1 : 0;
        texts += !numeric && numbers > 0 ? 1 : 0;
      }
      columns.push_back({position, numbers > 0 && numbers >= texts});
    }
  }

  std::size_t numeric_count() const {
    return std::count_if(columns.begin(), columns.end(), [](const Column& column) { return column.numeric; });
  }

  // The first delimiter that splits the rows and gives numbers. Commas and spaces also occur inside cells, so they
  // come last, and are weighed against each other.
  void choose_delimiter() {
    const auto numbers_with = [&](char candidate) {
      delimiter = candidate;
      find_columns();
      return width > 1 ? numeric_count() : 0;
    };
    for (const char candidate : {'\t', ';', '|'}) {
      if (numbers_with(candidate) > 0 && splits_most_rows()) return;
    }
    if (is_one_column()) return;
    const bool spaces_give_only_numbers = numbers_with(' ') > 0 && numeric_count() == width;
    if (!spaces_give_only_numbers && numbers_with(',') > 0 && splits_most_rows()) return;
    if (numbers_with(' ') > 0) return;
    delimiter = ',';
    find_columns();
  }

  bool splits_most_rows() const {
    int balance = 0;
    for (const Cells& cells : sample()) {
      Cells words;
      split_cells(cells[0], ' ', words);
      if (cells.size() > 1 || std::all_of(words.begin(), words.end(), is_number)) balance += cells.size() > 1 ? 1 : -1;
    }
    return balance > 0;
  }

  // Whether each row is one number as it stands, and any commas in them are shown to be decimal ones: by a heading
  // or a number that has none, or by a fraction that starts with 0.
  bool is_one_column() {
    delimiter = '\n';
    find_columns();
    const auto whole = [&](const TextRow& row) { return is_number(cells_of(row.words)[0]); };
    const auto has = [](const TextRow& row, std::string_view part) {
      return row.words.find(part) != std::string_view::npos;
    };
    const auto first = std::find_if(rows.begin(), rows.end(), whole);
    if (numeric_count() == 0 || first == rows.end()) return false;
    const auto numbers = std::count_if(first, rows.end(), whole);
    // Rows above that start with a number are a wider table, whose last rows are cut short, and not its titles.
    const auto starts_with_number = [](const TextRow& row) {
      return is_number(trimmed(row.words).substr(0, trimmed(row.words).find_first_of(delimiters)));
    };
    if (std::count_if(rows.begin(), first, starts_with_number) >= numbers) return false;
    // Spaces inside a number would group its digits, but far more often they part columns.
    const auto spaced = [&](const TextRow& row) {
      return trimmed(row.words).find(' ') != std::string_view::npos && whole(row) && !has(row, "i") && !has(row, "j");
    };
    const auto grouped = std::count_if(first, rows.end(), spaced);
    if (grouped == numbers || (grouped > 0 && numbers != rows.end() - first)) return false;
    if (std::none_of(first, rows.end(), [&](const TextRow& row) { return has(row, ",") && !has(row, "\""); }))
      return 2 * numbers > rows.end() - first;
    if (numbers != rows.end() - first || (first != rows.begin() && has(first[-1], ","))) return false;
    return first != rows.begin() || std::any_of(first, rows.end(), [&](const TextRow& row) {
             const std::size_t zero = row.words.find(",0");
             return !has(row, ",") ||
                    (zero != std::string_view::npos && zero + 2 < row.words.size() && is_digit(row.words[zero + 2]));
           });
  }

  // How many of a row's cells in numeric columns pass a test.
  template <class Test>
  std::size_t numeric_cells(const Cells& cells, const Test& test) const {
    return std::count_if(columns.begin(), columns.end(), [&](const Column& column) {
      return column.numeric && column.position < cells.size() && test(cells[column.position]);
    });
  }

  // Whether a row is meant as numbers, even if something is wrong with it. Reading it then says what.
  bool looks_like_data(const Cells& cells) const {
    const std::size_t numbers = numeric_cells(cells, is_number);
    const std::size_t gaps = numeric_cells(cells, is_missing);
    const std::size_t texts = numeric_cells(cells, [](std::string_view) { return true; }) - numbers - gaps;
    if (texts == 0) return numbers > 0 || (cells.size() == width && gaps == numeric_count() && !cells.back().empty());
    return cells.size() == width && numbers > 0 && numbers >= texts && (is_number(cells[0]) || !columns[0].numeric);
  }

  std::ptrdiff_t first_data_row() const {
    const auto is_clean = [&](const TextRow& row) {
      const Cells cells = cells_of(row.words);
      return cells.size() == width && numeric_cells(cells, is_number) == numeric_count();
    };
    const auto is_data = [&](const TextRow& row) { return looks_like_data(cells_of(row.words)); };
    auto first = std::find_if(rows.begin(), rows.end(), is_clean);
    if (first == rows.end()) first = std::find_if(rows.begin(), rows.end() - 1, is_data);
    while (first != rows.begin() && is_data(first[-1])) --first;
    // pandas names unnamed columns 0, 1, 2, after an empty cell for its index.
    const Cells top = cells_of(first->words);
    bool counted = top.size() > 1 && top[0].empty() && columns[0].numeric && first + 1 != rows.end();
    for (std::size_t i = 1; counted && i < top.size(); ++i) counted = top[i] == text(i - 1);
    return first - rows.begin() + (counted ? 1 : 0);
  }

  // A spreadsheet's row of totals, or a closing remark.
  bool is_footer(const Cells& cells) const {
    if (rows.size() == 1 || width == 1 || cells.empty()) return false;
    const std::string label = lower_case(std::string(trimmed(cells[0], " :")));
    if (label == "total" || label == "totals" || label == "grand total" || label == "sum") return true;
    const auto filled = std::count_if(cells.begin(), cells.end(), [](std::string_view cell) { return !cell.empty(); });
    const bool has_digit = std::any_of(cells[0].begin(), cells[0].end(), is_digit);
    return !has_digit && !is_missing(cells[0]) && std::none_of(cells.begin(), cells.end(), is_number) &&
           (cells.size() != width || (filled == 1 && columns[0].numeric));
  }

  // A row names the columns if it has something over each numeric one, the first aside.
  void add_names(std::string_view words) {
    const Cells cells = cells_of(words);
    const std::size_t named = numeric_cells(cells, [](std::string_view cell) { return !cell.empty(); });
    if (cells.size() > width + 1 || (cells.size() > width && !cells.back().empty()) ||
        named + (!cells.empty() && cells[0].empty() ? 1 : 0) < numeric_count())
      return;
    for (std::size_t i = 0; i < std::min(width, cells.size()); ++i) {
      if (!cells[i].empty()) columns[i].names.emplace_back(cells[i]);
    }
  }

  // numpy.savetxt writes its header as a comment.
  void name_from_comment(const std::vector<TextRow>& comments, int64_t first_line) {
    for (const TextRow& comment : comments) {
      const std::string_view words = trimmed(comment.words, "#%/ \t");
      if (comment.line == first_line - 1 && cells_of(words).size() == width) add_names(words);
    }
  }

  // As left by a delimiter at the end of each row.
  bool is_blank(const Column& column) const {
    return !column.numeric && column.names.empty() && std::all_of(rows.begin(), rows.end(), [&](const TextRow& row) {
      const Cells cells = cells_of(row.words);
      return column.position >= cells.size() || cells[column.position].empty();
    });
  }
};

}  // namespace wavefuse::plugins
