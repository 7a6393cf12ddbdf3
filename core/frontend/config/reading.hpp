// Checks that every part of a config shares.
#pragma once

#include "frontend/config/config.hpp"

namespace wavefuse::core {

// Absent counts as any kind.
const Yaml& expect(const Yaml& tree, Yaml::Kind kind, std::string_view what, std::string_view example);
const Yaml& scalar_at(const Yaml& map, std::string_view key, std::string_view example);
// A list of scalars, or one alone.
std::vector<Yaml> scalar_list(const Yaml& tree, std::string_view what, std::string_view example);
void check_keys(const Yaml& map, const std::vector<std::string>& known, std::string_view where);
// For the name of a value.
void check_name(const Yaml& name);
// With its text ready to open. `beside` is the file that it is relative to.
Yaml resolved_path(Yaml path, const std::string& beside, const Params& params);

StageEntry read_stage(const Yaml& entry);

}  // namespace wavefuse::core
