#include "config/params.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/diagnostics.hpp"

namespace wavefuse::core {
namespace {

using Kind = Yaml::Kind;

// An override has no position of its own, so faults in it point at its use.
void adopt_position(Yaml& tree, const Yaml& use) {
  tree.overridden = true;
  tree.file = use.file;
  tree.line = use.line;
  tree.column = use.column;
  for (Yaml& key : tree.keys) adopt_position(key, use);
  for (Yaml& item : tree.items) adopt_position(item, use);
}

Yaml parse_override(const std::string& name, const std::string& text) {
  if (text.find_first_of("[{\"'") != 0) return {.kind = text.empty() ? Kind::absent : Kind::scalar, .text = text};
  try {
    return parse_yaml(text, {});
  } catch (const Error& error) {
    reject(fmt::format("the value given for '{}' is wrong: {}", name, error.what()), error.hint);
  }
}

[[noreturn]] void reject_unknown(const std::string& name, const Params& params, const Location& location) {
  std::vector<std::string> names;
  for (const auto& each : params) names.push_back(each.first);
  reject_at(location, fmt::format("unknown parameter '{}'", name),
            suggest(name, names, "declare it under 'params' in the config"));
}

void substitute(Yaml& tree, const Params& params, NodeBudget& budget, std::size_t depth) {
  for (Yaml& item : tree.items) substitute(item, params, budget, depth + 1);
  if (!tree.text.starts_with('$') || !std::all_of(tree.text.begin() + 1, tree.text.end(), is_name_character)) return;
  const std::string name = tree.text.substr(1);
  const auto found = params.find(name);
  if (found == params.end()) reject_unknown(name, params, tree.location());
  if (found->second.text == tree.text) {
    reject_at(tree.location(), fmt::format("the parameter '{}' is defined by itself", name));
  }
  budget.spend(found->second, depth, tree);
  Yaml value = found->second;
  if (value.overridden) adopt_position(value, tree);
  tree = std::move(value);
  substitute(tree, params, budget, depth + 1);
}

}  // namespace

Params read_params(const Yaml& section, const Overrides& overrides) {
  Params params;
  for (std::size_t i = 0; i < section.keys.size(); ++i) {
    const Yaml& key = section.keys[i];
    if (key.text.empty() || !std::all_of(key.text.begin(), key.text.end(), is_name_character)) {
      reject_at(key.location(), fmt::format("'{}' cannot name a parameter", key.text),
                "use letters, digits and underscores");
    }
    params[key.text] = section.items[i];
  }
  for (const auto& [name, text] : overrides) {
    const auto found = params.find(name);
    if (found == params.end()) reject_unknown(name, params, {});
    found->second = parse_override(name, text);
    found->second.overridden = true;
  }
  return params;
}

void substitute_params(Yaml& tree, const Params& params) {
  NodeBudget budget;
  substitute(tree, params, budget, 0);
}

std::string interpolated(const Yaml& scalar, const Params& params) {
  const std::string& text = scalar.text;
  constexpr std::size_t longest_path = 4096;
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = *at == '$' ? std::find_if_not(at + 1, text.end(), is_name_character) : at + 1;
    const auto found = *at == '$' ? params.find(std::string(at + 1, end)) : params.end();
    result += found != params.end() && found->second.is(Kind::scalar) ? found->second.text : std::string(at, end);
    if (result.size() > longest_path) reject_at(scalar.location(), "this path is too long");
    at = end;
  }
  return result;
}

}  // namespace wavefuse::core
