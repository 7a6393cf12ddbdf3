#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace wavefuse::core {

// Lines and columns count from 1. Line 0 means that there is no position.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

// Whose fault it is. The values are the command's exit statuses.
enum class Fault { running = 1, input = 2 };

class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message, std::string hint = {}, Location location = {})
      : std::runtime_error(message), fault(fault), hint(std::move(hint)), location(std::move(location)) {}

  Fault fault;
  std::string hint;  // what to do about it
  Location location;
  std::vector<std::pair<std::string, Location>> uses;  // of the defined stages that it lies in, innermost first
};

[[noreturn]] inline void reject(const std::string& message, std::string hint = {}) {
  throw Error(Fault::input, message, std::move(hint));
}

}  // namespace wavefuse::core
