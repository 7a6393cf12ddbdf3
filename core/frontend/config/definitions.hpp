// `define`, `plugins` and `include`: what a config and the files that it includes add to the stages.
#pragma once

#include "frontend/config/config.hpp"

namespace wavefuse::core {

// Reads those sections of the config's own file. Parameters are not yet written out in `root`.
void read_definitions(const Yaml& root, Config& config);
// The same for any config or included file, whose other sections are passed over.
void load_definitions(const std::string& path, Config& config);

std::vector<std::string> definition_keys();

}  // namespace wavefuse::core
