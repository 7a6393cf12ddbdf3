// Bringing a whole input into memory.
#pragma once

#include "exec/execute.hpp"
#include "io/source.hpp"

namespace wavefuse::core {

// `done` and `total` are bytes. `total` is 0 if it is not known.
using Progress = std::function<void(std::string_view activity, std::int64_t done, std::int64_t total)>;
inline void no_progress(std::string_view /*activity*/, std::int64_t /*done*/, std::int64_t /*total*/) {}

// How much of a file moves between two reports of progress.
inline constexpr std::int64_t progress_bytes = std::int64_t{32} << 20;

// Fills the source's `stored`, and so learns a length that was not known. A generator runs on `device`.
void load_source(InputSource& source, Device& device, const Progress& progress = no_progress);
// Adds the source as the next input. One that is generated never leaves the device.
void make_resident(InputSource& source, Residency& residency, const Progress& progress = no_progress);

}  // namespace wavefuse::core
