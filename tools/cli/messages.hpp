// The command's own faults, in the form of the library's.
#pragma once

#include <string>

#include "wavefuse/pipeline.hpp"

namespace wavefuse::cli {

inline std::string error_text(const std::string& message, const std::string& hint = {}) {
  return "wavefuse: error: " + message + (hint.empty() ? "" : "\n  " + hint);
}

[[noreturn]] inline void refuse(const std::string& message, const std::string& hint = {}) {
  throw Error(Error::Kind::input, error_text(message, hint));
}

}  // namespace wavefuse::cli
