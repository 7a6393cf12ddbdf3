#include "frontend/config/reading.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/config/diagnostics.hpp"
#include "frontend/config/params.hpp"
#include "frontend/config/text.hpp"

namespace wavefuse::core {
namespace {

// Takes `in` and `as`, and returns whether the key was one of them.
bool read_wiring(const Yaml& key, const Yaml& value, StageEntry& stage) {
  if (key.text != "in" && key.text != "as") return false;
  if (key.text == "in" ? !stage.in.empty() : !stage.as.empty()) {
    reject_at(key.location(),
              fmt::format("duplicate key '{}': it is both beside the stage and among its parameters", key.text));
  }
  if (key.text == "in") {
    stage.in = scalar_list(value, "each name in 'in'", "in: [speech, room]");
  } else {
    stage.as = scalar_list(value, "each name in 'as'", "as: spectrum");
    for (const Yaml& name : stage.as) check_name(name);
  }
  return true;
}

}  // namespace

const Yaml& expect(const Yaml& tree, Yaml::Kind kind, std::string_view what, std::string_view example) {
  if (!tree || tree.is(kind)) return tree;
  const bool lacks_space = kind == Yaml::Kind::map && tree.text.find(':') != std::string::npos;
  const char* wanted = kind == Yaml::Kind::map ? "a mapping" : kind == Yaml::Kind::list ? "a list" : "a single value";
  reject_at(tree.location(), fmt::format("{} must be {}", what, wanted),
            lacks_space ? "a colon needs a space after it" : fmt::format("for example, {}", example));
}

const Yaml& scalar_at(const Yaml& map, std::string_view key, std::string_view example) {
  return expect(map[key], Yaml::Kind::scalar, fmt::format("'{}'", key), fmt::format("{}: {}", key, example));
}

void check_keys(const Yaml& map, const std::vector<std::string>& known, std::string_view where) {
  for (const Yaml& key : map.keys) {
    if (std::find(known.begin(), known.end(), key.text) != known.end()) continue;
    reject_at(key.location(), fmt::format("unknown key '{}' {}", key.text, where), suggest(key.text, known));
  }
}

void check_name(const Yaml& name) {
  if (name.text.empty() || name.text == "_") {
    reject_at(name.location(), fmt::format("'{}' cannot name a value", name.text), "'_' always means the result above");
  }
}

Yaml resolved_path(Yaml path, const std::string& beside, const Params& params) {
  if (!path) return path;
  if (path.text.empty()) reject_at(path.location(), "the path is empty");
  if (path.overridden) return path;
  path.text = interpolated(path, params);
  if (path.text == "-" || path.text.starts_with('/') || !scheme_of(path.text).empty()) return path;
  path.text.insert(0, beside, 0, beside.rfind('/') + 1);
  return path;
}

std::vector<Yaml> scalar_list(const Yaml& tree, std::string_view what, std::string_view example) {
  if (!tree) return {};
  std::vector<Yaml> list = tree.is(Yaml::Kind::list) ? tree.items : std::vector{tree};
  for (const Yaml& item : list) {
    if (!expect(item, Yaml::Kind::scalar, what, example)) reject_at(item.location(), fmt::format("{} is empty", what));
  }
  return list;
}

StageEntry read_stage(const Yaml& entry) {
  const char* const forms = "a stage is 'name', 'name: value' or 'name: {parameter: value}'";
  if (entry.is(Yaml::Kind::scalar)) {
    if (entry.text.find(':') != std::string::npos)
      reject(fmt::format("'{}' needs a space after its colon", entry.text));
    return {.name = entry.text, .location = entry.location()};
  }
  StageEntry stage;
  const Yaml* body = nullptr;
  for (std::size_t i = 0; i < entry.keys.size(); ++i) {
    const Yaml& key = entry.keys[i];
    if (read_wiring(key, entry.items[i], stage)) continue;
    if (body != nullptr) {
      reject_at(key.location(), fmt::format("unknown key '{}' beside the stage '{}'", key.text, stage.name),
                "indent a parameter further than the stage's name, and start a new stage with '- '");
    }
    stage.name = key.text;
    stage.location = key.location();
    body = &entry.items[i];
  }
  if (body == nullptr) reject("this entry names no stage", forms);
  if (!body->is(Yaml::Kind::map)) stage.primary = *body;
  for (std::size_t i = 0; i < body->keys.size(); ++i) {
    if (read_wiring(body->keys[i], body->items[i], stage)) continue;
    stage.parameters.kind = Yaml::Kind::map;
    stage.parameters.keys.push_back(body->keys[i]);
    stage.parameters.items.push_back(body->items[i]);
  }
  return stage;
}

}  // namespace wavefuse::core
