// How the rows of a text file divide into columns, and which of those hold numbers.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/numbers.hpp"

namespace wavefuse::plugins {

struct TextColumn {
  bool numeric = false;
  bool blank = false;                   // it has no name and nothing in it
  std::vector<std::string> names = {};  // from the rows above the numbers, the first row first
};

class TextGrid : public TextLines {
 public:
  // `content` outlives the grid.
  explicit TextGrid(std::string_view content)
      : TextLines(content), sample_size_(std::clamp<std::size_t>((rows.size() << 18) / (content.size() + 1), 20, 200)) {
    choose_delimiter();
  }

  char delimiter = ',';
  std::vector<TextColumn> columns;

  std::size_t width() const { return columns.size(); }
  std::size_t numeric_count() const {
    return std::count_if(columns.begin(), columns.end(), [](const TextColumn& column) { return column.numeric; });
  }
  Cells cells_of(std::string_view words) const {
    Cells cells;
    split_cells(words, delimiter, cells);
    return cells;
  }

  // How many of a row's cells in numeric columns pass a test.
  template <class Test>
  std::size_t numeric_cells(const Cells& cells, const Test& test) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < std::min(width(), cells.size()); ++i)
      count += columns[i].numeric && test(cells[i]) ? 1 : 0;
    return count;
  }

  // Up to a few hundred rows, spread over the file, from the last to the first.
  std::vector<Cells> sample() const {
    std::vector<Cells> picked;
    for (std::size_t i = 0; i < rows.size(); i += rows.size() / sample_size_ + 1)
      picked.push_back(cells_of(rows[rows.size() - 1 - i].words));
    return picked;
  }

  // The text from a row to the end of the last.
  std::string_view text_from(const TextRow& row) const { return {row.words.begin(), rows.back().words.end()}; }

 private:
  // Sets the columns as the delimiter gives them, from the commonest width among the rows with a number.
  void find_columns() {
    const std::vector<Cells> picked = sample();
    std::map<std::size_t, int> widths;
    std::size_t commonest = 0;
    for (const Cells& cells : picked) {
      if (std::any_of(cells.begin(), cells.end(), is_number) && ++widths[cells.size()] > widths[commonest])
        commonest = cells.size();
    }
    columns.assign(commonest, {});
    for (std::size_t position = 0; position < width(); ++position) {
      int numbers = 0;
      int texts = 0;  // below the first number; those above it are headings
      for (auto cells = picked.rbegin(); cells != picked.rend(); ++cells) {
        if (cells->size() != width() || is_missing((*cells)[position])) continue;
        const bool numeric = is_number((*cells)[position]);
        numbers += numeric ? 1 : 0;
        texts += !numeric && numbers > 0 ? 1 : 0;
      }
      columns[position].numeric = numbers > 0 && numbers >= texts;
    }
  }

  // The first delimiter that splits the rows and gives numbers. Commas and spaces also occur inside cells, so they
  // come last, and are weighed against each other.
  void choose_delimiter() {
    const auto numbers_with = [&](char candidate) {
      delimiter = candidate;
      find_columns();
      return width() > 1 ? numeric_count() : 0;
    };
    for (const char candidate : {'\t', ';', '|'}) {
      if (numbers_with(candidate) > 0 && splits_most_rows()) return;
    }
    if (is_one_column()) return;
    const bool spaces_give_only_numbers = numbers_with(' ') > 0 && numeric_count() == width();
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
    if (numeric_count() == 0) return false;
    const auto whole = [&](const TextRow& row) { return is_number(cells_of(row.words)[0]); };
    const auto has = [](const TextRow& row, char letter) { return contains(row.words, letter); };
    const auto first = std::find_if(rows.begin(), rows.end(), whole);
    // Without commas, the start of a long file tells enough.
    const auto enough = std::min(rows.end() - first, 10000 + 2 * (first - rows.begin()));
    const auto last = contains(text_from(*first), ',') ? rows.end() : first + enough;
    const auto numbers = std::count_if(first, last, whole);
    // Rows above that start with a number are a wider table, whose last rows are cut short, and not its titles.
    const auto starts_with_number = [](const TextRow& row) {
      return is_number(trimmed(row.words).substr(0, trimmed(row.words).find_first_of(delimiters)));
    };
    if (std::count_if(rows.begin(), first, starts_with_number) >= numbers) return false;
    // Spaces inside a number would group its digits, but far more often they part columns.
    const auto spaced = [&](const TextRow& row) {
      return contains(trimmed(row.words), ' ') && whole(row) && !has(row, 'i') && !has(row, 'j');
    };
    const auto grouped = std::count_if(first, last, spaced);
    if (grouped == numbers || (grouped > 0 && numbers != last - first)) return false;
    if (std::none_of(first, last, [&](const TextRow& row) { return has(row, ',') && !has(row, '"'); }))
      return 2 * numbers > last - first;
    if (numbers != last - first || (first != rows.begin() && has(first[-1], ','))) return false;
    return first != rows.begin() || std::any_of(first, last, [&](const TextRow& row) {
             const std::size_t zero = row.words.find(",0");
             return !has(row, ',') ||
                    (zero != std::string_view::npos && zero + 2 < row.words.size() && is_digit(row.words[zero + 2]));
           });
  }

  std::size_t sample_size_;
};

}  // namespace wavefuse::plugins
