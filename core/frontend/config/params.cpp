#include "frontend/config/params.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/config/diagnostics.hpp"
#include "frontend/config/limits.hpp"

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

// Replaces each `$name` for which `replacement` gives a text.
std::string with_names_replaced(const Yaml& scalar, std::size_t longest, std::string_view what,
                                const std::function<std::optional<std::string>(const std::string&)>& replacement) {
  const std::string& text = scalar.text;
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = *at == '$' ? std::find_if_not(at + 1, text.end(), is_name_character) : at + 1;
    result += (*at == '$' ? replacement({at + 1, end}) : std::nullopt).value_or(std::string(at, end));
    if (result.size() > longest) reject_at(scalar.location(), fmt::format("this {} is too long", what));
    at = end;
  }
  return result;
}

void write_out_formulas(Yaml& tree, const Params& params, std::size_t depth) {
  if (depth > limit::nesting) reject_at(tree.location(), "a parameter here is defined by itself");
  for (Yaml& item : tree.items) write_out_formulas(item, params, depth);
  tree.text = with_names_replaced(tree, limit::config_bytes, "formula", [&](const std::string& name) {
    const auto found = params.find(name);
    if (found == params.end() || !found->second.is(Kind::scalar)) return std::optional<std::string>();
    Yaml value = found->second;
    write_out_formulas(value, params, depth + 1);
    return std::optional("(" + value.text + ")");
  });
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

std::vector<LiveEntry> read_live(const Yaml& section, const Params& params) {
  const char* const example = "for example, live: [gain, station: [-1e6, 1e6]]";
  if (section && !section.is(Kind::list)) reject_at(section.location(), "'live' must be a list", example);
  std::vector<LiveEntry> entries;
  for (const Yaml& item : section.items) {
    const LiveEntry entry = item.keys.size() == 1 ? LiveEntry{item.keys[0], item.items[0]} : LiveEntry{item};
    const bool pair = entry.range.is(Kind::list) && entry.range.items.size() == 2;
    if (!entry.name.is(Kind::scalar) || (entry.range && !pair)) {
      reject_at(item.location(), "each entry of 'live' is a parameter's name, which may have a range", example);
    }
    const std::string& name = entry.name.text;
    if (!params.contains(name)) reject_unknown(name, params, entry.name.location());
    if (std::ranges::any_of(entries, [&](const LiveEntry& other) { return other.name.text == name; })) {
      reject_at(entry.name.location(), fmt::format("'{}' is listed twice", name));
    }
    entries.push_back(entry);
  }
  return entries;
}

void substitute_params(Yaml& tree, const Params& params) {
  NodeBudget budget;
  substitute(tree, params, budget, 0);
}

Yaml without_params(Yaml value, const Params& params) {
  substitute_params(value, params);
  write_out_formulas(value, params, 0);
  return value;
}

std::string interpolated(const Yaml& scalar, const Params& params) {
  constexpr std::size_t longest_path = 4096;
  return with_names_replaced(scalar, longest_path, "path", [&](const std::string& name) {
    const auto found = params.find(name);
    return found != params.end() && found->second.is(Kind::scalar) ? std::optional(found->second.text) : std::nullopt;
  });
}

}  // namespace wavefuse::core
