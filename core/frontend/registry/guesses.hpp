// Warnings for configs that are legal, but that may not say what was meant. They hold for every stage.
#pragma once

#include <optional>
#include <string>

#include "frontend/registry/arguments.hpp"

namespace wavefuse::core {

// For a stage whose `axis` or `axes` are all of length 1 in an input that has a longer one, as in a column vector.
// A stage that computes nothing may be there to stack or remove that very axis.
std::optional<std::string> idle_axis(const StageInfo& stage, const Arguments& arguments, const Node& input,
                                     const Node& result, bool computes);

// For `index(axis)` or `coord(axis)`, which ask about the stage's input, in a formula that reads only other values.
std::optional<std::string> unread_subject(const Formula& formula, const Scope& scope, NodeId input);

}  // namespace wavefuse::core
