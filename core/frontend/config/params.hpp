#pragma once

#include "frontend/config/config.hpp"

namespace wavefuse::core {

// The `params` section, with the overrides applied. Rejects an override that names no parameter.
Params read_params(const Yaml& section, const Overrides& overrides);
// The `live` section. Rejects a name that is not a parameter's.
std::vector<LiveEntry> read_live(const Yaml& section, const Params& params);
// Replaces each scalar that is just `$name` with that parameter's value, whatever its type.
void substitute_params(Yaml& tree, const Params& params);
// The value with every `$name` of a parameter written out, within formulas too.
Yaml without_params(Yaml value, const Params& params);
// Replaces each `$name` of a parameter inside a scalar's text, as in "out_$n.npy".
std::string interpolated(const Yaml& scalar, const Params& params);

}  // namespace wavefuse::core
