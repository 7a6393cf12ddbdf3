#pragma once

#include "config/config.hpp"

namespace wavefuse::core {

// The `params` section, with the overrides applied. Rejects an override that names no parameter.
Params read_params(const Yaml& section, const Overrides& overrides);
// Replaces each scalar that is just `$name` with that parameter's value, whatever its type.
void substitute_params(Yaml& tree, const Params& params);
// Replaces each `$name` of a parameter inside a scalar's text, as in "out_$n.npy".
std::string interpolated(const Yaml& scalar, const Params& params);

}  // namespace wavefuse::core
