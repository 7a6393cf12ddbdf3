// Reads the chosen columns of a text file, as float64, or as complex128 if any value is complex.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "formats/common/datatype.hpp"
#include "formats/common/storage.hpp"
#include "formats/text/doubts.hpp"
#include "formats/text/plain.hpp"
#include "formats/text/plain_row.hpp"

namespace wavefuse::plugins {

class TextValues {
 public:
  TextValues(const File& file, std::string bytes)
      : file_(file),
        content_(plain_text(file.path(), std::move(bytes))),
        table_(file.path(), content_),
        chosen_(ColumnChooser(file_, table_).choose()),
        last_number_(numeric_columns(table_).back()) {}

  void load(Layout& layout, Bytes& data) const {
    layout.dtype = DType::float64;
    set_channels(layout, std::ssize(chosen_), std::ssize(table_.rows));
    // Most files need no search for their decimal mark.
    if (has_commas_in_cells() || !load_reals('.', data)) {
      const char decimal = decimal_mark();
      if (!load_reals(decimal, data)) {
        layout.dtype = DType::complex128;
        load_complex(decimal, data);
      }
    }
    TextDoubts(file_, table_).warn();
  }

 private:
  // Spreadsheets leave out empty cells at the end of a row. Between spaces, there is no telling which is missing.
  void split(const TextRow& row, Cells& cells) const {
    split_cells(row.words, table_.delimiter, cells);
    while (cells.size() > table_.width() && cells.back().empty()) cells.pop_back();
    const std::size_t fewest = table_.delimiter == ' ' ? table_.width() : last_number_ + 1;
    if (cells.size() < fewest || cells.size() > table_.width()) {
      fail(
          text(place_of(file_, row), ": there ", cells.size() == 1 ? "is 1 cell" : text("are ", cells.size(), " cells"),
               " where other rows have ", table_.width()),
          "complete the row, or start it with # to leave it out");
    }
    cells.resize(table_.width());
  }

  // Stops when `visit` gives false.
  template <class Visit>
  void for_each_cell(const Positions& columns, const Visit& visit) const {
    Cells cells;
    for (const TextRow& row : table_.rows) {
      split(row, cells);
      for (const std::size_t column : columns) {
        if (!visit(row, column, cells[column])) return;
      }
    }
  }

  // Gives false at the first cell that is not a real number.
  bool load_reals(char decimal, Bytes& data) const {
    // A damaged file may have far fewer cells than its rows and columns suggest, and is then refused on the way.
    const std::size_t bytes = std::min(chosen_.size() * table_.rows.size(), content_.size()) * sizeof(double);
    reserve_large(data, bytes);
    data.resize(bytes);
    std::vector<ScannedColumn> columns(table_.width());
    for (const std::size_t column : chosen_) columns[column].wanted = true;
    Cells cells;
    std::size_t filled = 0;
    for (const TextRow& row : table_.rows) {
      const bool plain = decimal == '.' && scan_plain_row(row.words, table_.delimiter, columns);
      if (!plain) split(row, cells);
      data.resize(std::max(data.size(), filled + chosen_.size() * sizeof(double)));
      for (const std::size_t column : chosen_) {
        const optional<double> value = plain ? columns[column].value : parse_real(cells[column], decimal);
        if (!value) return false;
        std::memcpy(&data[filled], &*value, sizeof(double));
        filled += sizeof(double);
      }
    }
    return true;
  }

  void load_complex(char decimal, Bytes& data) const {
    data.clear();
    for_each_cell(chosen_, [&](const TextRow& row, std::size_t column, std::string_view cell) {
      const optional<std::complex<double>> number = parse_number(cell, decimal);
      if (!number) refuse(row, column, cell);
      data.resize(data.size() + sizeof *number);
      std::memcpy(&data[data.size() - sizeof *number], &*number, sizeof *number);
      return true;
    });
  }

  bool has_commas_in_cells() const {
    const std::string_view all = table_.text_from(table_.rows[0]);
    return table_.delimiter == ',' ? contains(all, '"') || contains(all, '\'') : contains(all, ',');
  }

  // The first cell that reads only one way decides. 1,234 reads both ways.
  char decimal_mark() const {
    char mark = 0;
    std::string doubt;
    const auto weigh = [&](const TextRow& row, std::size_t, std::string_view cell) {
      const bool has_comma = contains(cell, ',');
      if (!has_comma && !contains(cell, '.')) return true;
      const bool point = parse_number(cell, '.').has_value();
      const bool comma = parse_number(cell, ',').has_value();
      if (point != comma) mark = point ? '.' : ',';
      if (point && comma && has_comma && doubt.empty()) doubt = text(place_of(file_, row), ": '", cell, "'");
      return mark == 0;
    };
    for_each_cell(chosen_, weigh);
    if (mark == 0) for_each_cell(numeric_columns(table_), weigh);
    if (mark != 0 || doubt.empty()) return mark != 0 ? mark : '.';
    if (table_.delimiter == ';') return ',';
    fail(doubt + " is ambiguous: its comma may be a decimal one, or group thousands",
         "save the file with decimal points and no grouping");
  }

  [[noreturn]] void refuse(const TextRow& row, std::size_t column, std::string_view cell) const {
    const std::string where = text(place_of(file_, row), ": ");
    if (cell.empty())
      fail(text(where, "the cell in column '", column_label(table_, column), "' is empty"),
           "fill it in, write nan, start the line with #, or select other columns");
    fail(text(where, "'", cell.substr(0, 60), "' in column '", column_label(table_, column), "' is not a number"),
         is_number(cell)    ? "the file mixes decimal points and decimal commas"
         : is_missing(cell) ? "write nan for a missing value, start the line with #, or select another column"
                            : "correct it, start the line with #, or select another column");
  }

  File file_;
  std::string content_;
  TextTable table_;
  Positions chosen_;
  std::size_t last_number_;
};

}  // namespace wavefuse::plugins
