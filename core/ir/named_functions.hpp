// The functions that formulas and plugins call by name, since the ABI has no constant for them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/builder.hpp"

namespace wavefuse::core {

struct NamedFunction {
  std::string_view name;
  int op;  // for Builder::map
  std::size_t arity;
};

// The named rows of ir/functions.hpp, and the functions that no target computes.
std::vector<NamedFunction> named_functions();

// Writes a function in terms of others, if no target computes it for these arguments.
std::optional<NodeId> composed_function(Builder& builder, int op, const std::vector<NodeId>& args);

}  // namespace wavefuse::core
