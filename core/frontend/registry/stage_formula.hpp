// A formula as a stage evaluates it, beside its input.
#pragma once

#include "frontend/registry/stage_call.hpp"

namespace wavefuse::core {

// One that reads no array takes the input's shape and precision.
NodeId stage_formula(StageCall& call, std::string_view text, NodeId input);

}  // namespace wavefuse::core
