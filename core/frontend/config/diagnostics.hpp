// Collecting faults, and wording them for people.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/error.hpp"

namespace wavefuse::core {

using Warn = std::function<void(const std::string& message, const Location& location)>;

// Several faults. As an Error it is the first.
class ErrorList : public Error {
 public:
  explicit ErrorList(std::vector<Error> errors) : Error(errors.front()), errors(std::move(errors)) {}
  std::vector<Error> errors;
};

// Lets work go on after a fault, so that one run reports several.
class ErrorCollector {
 public:
  // Returns whether `work` succeeded. A fault with no position of its own gets `location`.
  bool attempt(const Location& location, const std::function<void()>& work);
  void throw_if_any() const;

 private:
  std::vector<Error> errors_;
};

[[noreturn]] void reject_at(const Location& location, const std::string& message, std::string hint = {});
// Runs `work`, and gives `location` to a fault that has no position.
void at_location(const Location& location, const std::function<void()>& work);

// "did you mean 'x'?" if it is a plausible slip for a name, else the whole list if it is short, else `otherwise`.
std::string suggest(std::string_view wrong, const std::vector<std::string>& names, std::string otherwise = {});
std::string joined(const std::vector<std::string>& words, std::string_view separator = ", ");
std::string lower_case(std::string_view text);

// "FILE:LINE:COLUMN: error: ...", the line itself and the hint, for each fault. There is no final newline.
std::string format_error(const Error& error);
std::string format_warning(const std::string& message, const Location& location);

}  // namespace wavefuse::core
