#include "frontend/config/diagnostics.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "frontend/config/limits.hpp"
#include "frontend/config/text.hpp"

namespace wavefuse::core {
namespace {

// Edits between two words, where swapping neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

std::string prefix(const Location& location) {
  if (location.file.empty()) return "wavefuse";
  if (location.line == 0) return location.file;
  return fmt::format("{}:{}:{}", location.file, location.line, location.column);
}

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }

// The line with a caret under the column, or nothing if the file cannot be read again.
std::string excerpt(const Location& location) {
  struct stat status {};
  if (location.line == 0 || stat(location.file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  std::string text;
  try {
    text = normalized_text(read_config_bytes(location.file), location.file);
  } catch (const Error&) {
    return {};
  }
  std::string_view line = line_of(text, location.line);
  std::size_t column = std::min<std::size_t>(std::max(location.column, 1) - 1, line.size());
  constexpr std::size_t context = 100;
  if (column > context) {
    line.remove_prefix(column - context);
    column = context;
  }
  std::string shown(line.substr(0, 2 * context));
  std::replace(shown.begin(), shown.end(), '\t', ' ');
  const auto indent = std::count_if(line.begin(), line.begin() + column, starts_character);
  return fmt::format("\n{:>5} | {}\n      | {}^", location.line, shown, std::string(indent, ' '));
}

std::string format_one(const Error& error) {
  std::string text = fmt::format("{}: error: {}{}", prefix(error.location), error.what(), excerpt(error.location));
  if (!error.hint.empty()) text += "\n  " + error.hint;
  for (const auto& [name, location] : error.uses) {
    text += fmt::format("\n{}: note: in '{}', which is used here{}", prefix(location), name, excerpt(location));
  }
  return text;
}

}  // namespace

bool ErrorCollector::attempt(const Location& location, const std::function<void()>& work) {
  try {
    at_location(location, work);
    return true;
  } catch (const Error& error) {
    errors_.push_back(error);
  }
  if (errors_.size() >= limit::reported_errors) throw_if_any();
  return false;
}

void ErrorCollector::throw_if_any() const {
  if (!errors_.empty()) throw ErrorList(errors_);
}

void reject_at(const Location& location, const std::string& message, std::string hint) {
  throw Error(Fault::input, message, std::move(hint), location);
}

void at_location(const Location& location, const std::function<void()>& work) {
  try {
    work();
  } catch (Error& error) {
    if (error.location.line == 0) error.location = location;
    throw;
  }
}

std::string suggest(std::string_view wrong, const std::vector<std::string>& names, std::string otherwise) {
  constexpr std::size_t longest_compared = 64;
  const std::string word = lower_case(wrong.substr(0, longest_compared));
  const std::string* nearest = nullptr;
  std::ptrdiff_t longest_ending = 0;
  // Two edits turn most short words into other words.
  std::size_t least = (word.size() < 7 ? 1 : word.size() < 12 ? 2 : 3) + 1;
  for (const std::string& name : names) {
    const std::string other = lower_case(name.substr(0, longest_compared));
    const bool lacks_number = word != other && word == other.substr(0, other.find_last_not_of("0123456789") + 1);
    const std::size_t distance = lacks_number ? 1 : edit_distance(word, other);
    // Among equals, the one that ends most alike: 'dft' means 'fft', and not 'dct'.
    const auto ending = std::mismatch(word.rbegin(), word.rend(), other.rbegin(), other.rend()).first - word.rbegin();
    const bool wins_tie = nearest != nullptr && distance == least && ending > longest_ending;
    if ((distance < least || wins_tie) && distance < name.size()) {
      least = distance;
      longest_ending = ending;
      nearest = &name;
    }
  }
  if (nearest != nullptr) {
    return fmt::format("did you mean '{}'?{}", *nearest, least == 0 ? " Letter case matters." : "");
  }
  constexpr std::size_t longest_list = 24;
  return names.empty() || names.size() > longest_list ? std::move(otherwise) : "choose from: " + joined(names);
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string format_error(const Error& error) {
  const auto* list = dynamic_cast<const ErrorList*>(&error);
  if (list == nullptr) return format_one(error);
  std::vector<std::string> parts;
  parts.reserve(list->errors.size());
  for (const Error& each : list->errors) parts.push_back(format_one(each));
  return joined(parts, "\n");
}

std::string format_warning(const std::string& message, const Location& location) {
  return fmt::format("{}: warning: {}", prefix(location), message);
}

}  // namespace wavefuse::core
