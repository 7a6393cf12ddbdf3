// Which columns of a table `select` means.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "formats/common/variables.hpp"
#include "formats/text/table.hpp"

namespace wavefuse::plugins {

using Positions = std::vector<std::size_t>;

inline std::string place_of(const File& file, const TextRow& row) {
  return text("'", file.path(), "', line ", row.line);
}

inline std::string column_label(const TextTable& table, std::size_t column) {
  return table.columns[column].names.empty() ? text(column) : table.columns[column].names.front();
}

template <class Test>
Positions columns_where(const TextTable& table, const Test& test) {
  Positions found;
  for (std::size_t i = 0; i < table.width(); ++i) {
    if (test(table.columns[i])) found.push_back(i);
  }
  return found;
}

inline Positions numeric_columns(const TextTable& table) {
  return columns_where(table, [](const TextColumn& column) { return column.numeric; });
}

class ColumnChooser {
 public:
  ColumnChooser(const File& file, const TextTable& table)
      : file_(file),
        table_(table),
        filled_(columns_where(table, [](const TextColumn& column) { return !column.blank; })) {}

  Positions choose() const {
    const std::string select = file_.select();
    Positions numeric = numeric_columns(table_);
    if (select.empty() || file_.inherits_select()) check_commas();
    if (select.empty()) warn_of_others();
    if (select.empty() || (file_.inherits_select() && numeric.size() == 1)) return numeric;
    if (const optional<std::size_t> column = find(select)) return {*column};
    Cells parts;
    split_cells(select, ',', parts);
    Positions chosen;
    for (const std::string_view part : parts) {
      const optional<std::size_t> column = find(part);
      if (!column) {
        fail(text("'", file_.path(), "' has no column '", part, "'; its columns of numbers are ", labels(numeric)),
             "select a name or a position from 0, or several with commas between", "select");
      }
      chosen.push_back(*column);
    }
    return chosen;
  }

 private:
  std::string labels(const Positions& columns) const {
    std::vector<std::string> names;
    for (const std::size_t column : columns) names.push_back(column_label(table_, column));
    return listed(names);
  }

  void warn_of_others() const {
    const Positions others =
        columns_where(table_, [](const TextColumn& column) { return !column.numeric && !column.blank; });
    if (!others.empty())
      file_.warn(text("leaving out the columns of '", file_.path(), "' that are not numbers: ", labels(others)));
    const TextColumn& first = table_.columns[0];
    if (table_.header_line != 0 && first.numeric && first.names.empty() && table_.counts_rows()) {
      file_.warn(text("the first column of '", file_.path(), "' has no name and numbers the rows, as pandas and R do. ",
                      "It is read with the others; to leave it out, name the others in 'select'"));
    }
  }

  // By name, then by name in any letter case, then by position.
  optional<std::size_t> find(std::string_view wanted) const {
    for (const bool exact : {true, false}) {
      const auto same = [&](const std::string& name) {
        return exact ? name == wanted
                     : name.size() == wanted.size() && lower_case(name) == lower_case(std::string(wanted));
      };
      const Positions named = columns_where(table_, [&](const TextColumn& column) {
        return std::any_of(column.names.begin(), column.names.end(), same);
      });
      if (named.size() > 1)
        fail(text("'", file_.path(), "' has ", named.size(), " columns named '", wanted, "'"),
             "select one by its position, from 0", "select");
      if (!named.empty()) return named[0];
    }
    int64_t position = 0;
    const auto parsed = std::from_chars(wanted.data(), wanted.data() + wanted.size(), position);
    if (parsed.ec != std::errc() || parsed.ptr != wanted.data() + wanted.size()) return {};
    return at_position(position);
  }

  // Blank columns count, but for those at the end. A position that falls on one is counted without them.
  optional<std::size_t> at_position(int64_t position) const {
    const auto count = static_cast<int64_t>(filled_.back()) + 1;
    if (position < -count || position >= count) return {};
    const std::size_t column = position < 0 ? position + count : position;
    const int64_t among_filled = position < 0 ? position + std::ssize(filled_) : position;
    if (among_filled < 0 || among_filled >= std::ssize(filled_) || filled_[among_filled] == column) return column;
    const std::size_t other = filled_[among_filled];
    if (table_.columns[column].blank) {
      file_.warn(text("column ", position, " of '", file_.path(), "' is empty, so column ", other,
                      " is read; write 'select: ", other, "'"));
      return other;
    }
    if (table_.columns[other].numeric) {
      file_.warn(text("the empty columns of '", file_.path(), "' count in 'select: ", position,
                      "'; if they should not, write 'select: ", other, "'"));
    }
    return column;
  }

  // With no header, rows such as 12,5 may be two columns or one.
  void check_commas() const {
    const auto either = [](const TextRow& row) {
      return !contains(row.words, '.') && parse_real(trimmed(row.words), ',');
    };
    if (table_.delimiter != ',' || table_.width() != 2 || table_.header_line != 0 ||
        !std::all_of(table_.rows.begin(), table_.rows.end(), either))
      return;
    fail(text(place_of(file_, table_.rows[0]), ": '", trimmed(table_.rows[0].words),
              "' is ambiguous: two columns, or one with a decimal comma"),
         "add a line above that names the column or columns, or read two with 'select: \"0,1\"'");
  }

  const File& file_;
  const TextTable& table_;
  Positions filled_;
};

}  // namespace wavefuse::plugins
