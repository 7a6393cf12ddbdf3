// Shared libraries, and where this copy of wavefuse keeps its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace wavefuse::core {

struct Library {
  std::shared_ptr<const void> handle;  // keeps it loaded
  void* entry = nullptr;               // null if it lacks the symbol
};

// Resolves every symbol now, and shares none. A `permanent` library stays mapped until the process ends, which suits
// those whose dependencies do not survive unloading. Rejects with the loader's reason.
Library open_library(const std::string& path, const char* entry, bool permanent);

// The lib/wavefuse that belongs to the running code, in a build folder or an installed copy.
const std::string& modules_folder();
// Sorted by name.
std::vector<std::string> libraries_in(const std::string& folder);

}  // namespace wavefuse::core
