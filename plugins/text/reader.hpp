#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "common/datatype.hpp"
#include "common/storage.hpp"
#include "common/variables.hpp"
#include "text/encoding.hpp"
#include "text/table.hpp"

namespace wavefuse::plugins {

// Reads the chosen columns of a text file.
class TextColumns {
 public:
  TextColumns(const File& file, std::string bytes)
      : file_(file), content_(decode_text(file.path(), std::move(bytes))), table_(file.path(), content_) {}

  // Values are float64, or complex128 if any is complex.
  void load(Layout& layout, Bytes& data) const {
    const std::vector<std::size_t> chosen = choose();
    const char decimal = decimal_mark(chosen);
    std::vector<std::complex<double>> values;
    bool complex = false;
    for_each_cell(chosen, [&](const TextRow& row, std::size_t column, std::string_view cell) {
      const optional<CellNumber> number = parse_number(cell, decimal);
      if (!number) refuse(row, column, cell);
      values.push_back(number->value);
      complex = complex || number->is_complex;
    });
    layout.dtype = complex ? DType::complex128 : DType::float64;
    set_channels(layout, std::ssize(chosen), std::ssize(table_.rows));
    const int64_t width = layout.value_bytes();
    data.resize(values.size() * width);
    for (std::size_t i = 0; i < values.size(); ++i) std::memcpy(&data[i * width], &values[i], width);
  }

 private:
  std::string place(const TextRow& row) const { return text("'", file_.path(), "', line ", row.line); }
  std::string label(std::size_t column) const {
    return table_.columns[column].names.empty() ? text(column) : table_.columns[column].names.front();
  }
  std::vector<std::string> labels(const std::vector<std::size_t>& columns) const {
    std::vector<std::string> names(columns.size());
    std::transform(columns.begin(), columns.end(), names.begin(), [&](std::size_t column) { return label(column); });
    return names;
  }
  std::vector<std::size_t> columns_that_are(bool numeric) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      if (table_.columns[i].numeric == numeric) found.push_back(i);
    }
    return found;
  }

  // By name, then by name in any letter case, then by position.
  optional<std::size_t> find(std::string_view wanted) const {
    const auto count = std::ssize(table_.columns);
    for (const bool exact : {true, false}) {
      const auto same = [&](const std::string& name) {
        return exact ? name == wanted : lower_case(name) == lower_case(std::string(wanted));
      };
      const auto named = [&](const TextTable::Column& column) {
        return std::any_of(column.names.begin(), column.names.end(), same);
      };
      const auto matches = std::count_if(table_.columns.begin(), table_.columns.end(), named);
      if (matches > 1)
        fail(text("'", file_.path(), "' has ", matches, " columns named '", wanted, "'"),
             "select one by its position, from 0", "select");
      if (matches == 1)
        return std::find_if(table_.columns.begin(), table_.columns.end(), named) - table_.columns.begin();
    }
    int64_t position = 0;
    const auto parsed = std::from_chars(wanted.data(), wanted.data() + wanted.size(), position);
    if (parsed.ec != std::errc() || parsed.ptr != wanted.data() + wanted.size() || position < -count ||
        position >= count)
      return {};
    return position < 0 ? position + count : position;
  }

  std::vector<std::size_t> choose() const {
    const std::string select = file_.select();
    std::vector<std::size_t> numeric = columns_that_are(true);
    if (select.empty() || file_.inherits_select()) check_commas();
    if (select.empty() || (file_.inherits_select() && numeric.size() == 1)) {
      const std::vector<std::size_t> others = columns_that_are(false);
      if (select.empty() && !others.empty())
        file_.warn(
            text("leaving out the columns of '", file_.path(), "' that are not numbers: ", listed(labels(others))));
      return numeric;
    }
    if (const optional<std::size_t> column = find(select)) return {*column};
    std::vector<std::string_view> parts;
    split_cells(select, ',', parts);
    std::vector<std::size_t> chosen;
    for (const std::string_view part : parts) {
      const optional<std::size_t> column = find(part);
      if (!column) {
        fail(text("'", file_.path(), "' has no column '", part, "'; its columns of numbers are ",
                  listed(labels(numeric))),
             "select a name or a position from 0, or several with commas between", "select");
      }
      chosen.push_back(*column);
    }
    return chosen;
  }

  // With no header, rows such as 12,5 may be two columns or one.
  void check_commas() const {
    const auto either = [](const TextRow& row) {
      return parse_real(trimmed(row.words), ',') && row.words.find('.') == std::string_view::npos;
    };
    if (table_.delimiter != ',' || table_.width != 2 || table_.has_header() ||
        !std::all_of(table_.rows.begin(), table_.rows.end(), either))
      return;
    fail(text(place(table_.rows[0]), ": '", trimmed(table_.rows[0].words),
              "' is ambiguous: two columns, or one with a decimal comma"),
         "add a line above that names the column or columns, or read two with 'select: \"0,1\"'");
  }

  template <class Visit>
  void for_each_cell(const std::vector<std::size_t>& chosen, const Visit& visit) const {
    TextTable::Cells cells;
    for (const TextRow& row : table_.rows) {
      split_cells(row.words, table_.delimiter, cells);
      while (cells.size() > table_.width && cells.back().empty()) cells.pop_back();
      // Spreadsheets leave out empty cells at the end of a row. Between spaces, there is no telling which is missing.
      const bool may_be_short =
          table_.delimiter != ' ' && !table_.columns.empty() &&
          std::none_of(table_.columns.begin(), table_.columns.end(), [&](const TextTable::Column& column) {
            return column.numeric && column.position >= cells.size();
          });
      if (cells.size() > table_.width || (cells.size() < table_.width && !may_be_short)) {
        fail(text(place(row), ": there ", cells.size() == 1 ? "is 1 cell" : text("are ", cells.size(), " cells"),
                  " where other rows have ", table_.width),
             "complete the row, or start it with # to leave it out");
      }
      cells.resize(table_.width);
      for (const std::size_t column : chosen) visit(row, column, cells[table_.columns[column].position]);
    }
  }

  // The first cell that reads only one way decides. 1,234 reads both ways.
  char decimal_mark(const std::vector<std::size_t>& chosen) const {
    char mark = 0;
    std::string doubt;
    const auto weigh = [&](const TextRow& row, std::size_t, std::string_view cell) {
      if (mark != 0 || cell.find_first_of(".,") == std::string_view::npos) return;
      const bool point = parse_number(cell, '.').has_value();
      const bool comma = parse_number(cell, ',').has_value();
      if (point != comma) mark = point ? '.' : ',';
      if (point && comma && doubt.empty() && cell.find(',') != std::string_view::npos)
        doubt = text(place(row), ": '", cell, "'");
    };
    for_each_cell(chosen, weigh);
    if (mark == 0) for_each_cell(columns_that_are(true), weigh);
    if (mark != 0 || doubt.empty()) return mark != 0 ? mark : '.';
    if (table_.delimiter == ';') return ',';
    fail(doubt + " is ambiguous: its comma may be a decimal one, or group thousands",
         "save the file with decimal points and no grouping");
  }

  [[noreturn]] void refuse(const TextRow& row, std::size_t column, std::string_view cell) const {
    const std::string where = text(place(row), ": ");
    if (cell.empty())
      fail(text(where, "the cell in column '", label(column), "' is empty"),
           "fill it in, write nan, or start the line with #");
    fail(text(where, "'", cell.substr(0, 60), "' in column '", label(column), "' is not a number"),
         is_number(cell) ? "the file mixes decimal points and decimal commas"
                         : "correct it, start the line with #, or select another column");
  }

  File file_;
  std::string content_;
  TextTable table_;
};

}  // namespace wavefuse::plugins
