// An output's values, for `print: true`.
#pragma once

#include "common.hpp"

namespace wavefuse::cli {

// Nested brackets. A large array shows only its corners.
std::string values_text(const OutputReport& output);
// Nested lists, where a complex value is [real, imaginary], and one that is not finite is "nan", "inf" or "-inf".
Json values_json(const OutputReport& output);

}  // namespace wavefuse::cli
