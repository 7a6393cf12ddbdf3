// What a config may hold. docs/config.md states these.
#pragma once

#include <cstddef>

namespace wavefuse::core::limit {

inline constexpr std::size_t config_bytes = std::size_t{512} << 10;
inline constexpr std::size_t nesting = 64;
inline constexpr std::size_t nodes = 200'000;  // once aliases and parameters are written out
inline constexpr std::size_t stages = 10'000;
inline constexpr std::size_t stages_built = 100'000;  // once defined stages are written out
inline constexpr std::size_t included_files = 64;
inline constexpr int formula_depth = 256;
inline constexpr int formula_terms = 10'000;  // once parameters are written out
inline constexpr std::size_t reported_errors = 20;

}  // namespace wavefuse::core::limit
