#include "frontend/config/definitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/config/diagnostics.hpp"
#include "frontend/config/limits.hpp"
#include "frontend/config/params.hpp"
#include "frontend/config/reading.hpp"
#include "frontend/config/text.hpp"

namespace wavefuse::core {
namespace {

Definition read_definition(const Yaml& name, const Yaml& entry) {
  if (!std::ranges::all_of(name.text, is_name_character) || name.text.empty() || name.text == "in" ||
      name.text == "as") {
    reject(fmt::format("'{}' cannot name a stage", name.text), "use letters, digits and underscores");
  }
  expect(entry, Yaml::Kind::map, fmt::format("the definition of '{}'", name.text),
         name.text + ": {stages: [fft, power]}");
  check_keys(entry, definition_keys(), "in a definition");
  Definition definition{.name = name,
                        .doc = scalar_at(entry, "doc", "Shift and decimate.").text,
                        .params = expect(entry["params"], Yaml::Kind::map, "'params'", "params: {gain: 1}"),
                        .inputs = scalar_list(entry["inputs"], "each name in 'inputs'", "inputs: [x, taps]"),
                        .outputs = scalar_list(entry["outputs"], "each name in 'outputs'", "outputs: [y]"),
                        .stages = expect(entry["stages"], Yaml::Kind::list, "'stages'", "stages: [fft, power]")};
  if (!definition.stages) reject(fmt::format("the definition of '{}' has no 'stages'", name.text));
  read_params(definition.params, {});
  for (const Yaml& key : definition.params.keys) {
    if (key.text == "in" || key.text == "as")
      reject_at(key.location(), fmt::format("'{}' cannot name a parameter", key.text));
  }
  for (const Yaml& input : definition.inputs) {
    if (input.text != "_" || &input != definition.inputs.data()) check_name(input);
  }
  for (const Yaml& stage : definition.stages.items) at_location(stage.location(), [&] { read_stage(stage); });
  return definition;
}

class DefinitionReader {
 public:
  explicit DefinitionReader(Config& config) : config_(config) {}

  void read(const Yaml& root, const std::string& path) {
    open_.push_back(path);
    for (const Yaml& file : paths(root, "include", "include: [parts.yaml]"))
      at_location(file.location(), [&] { include(file.text); });
    for (Yaml& plugin : paths(root, "plugins", "plugins: [build/libmine.so]"))
      config_.plugins.push_back(std::move(plugin));
    const Yaml& section =
        expect(root["define"], Yaml::Kind::map, "'define'", "define: {twice: {stages: [expr: 2 * _]}}");
    for (std::size_t i = 0; i < section.keys.size(); ++i) {
      at_location(section.keys[i].location(), [&] { define(read_definition(section.keys[i], section.items[i])); });
    }
    open_.pop_back();
  }

 private:
  std::vector<Yaml> paths(const Yaml& root, const std::string& key, std::string_view example) const {
    Yaml section = root[key];
    substitute_params(section, config_.params);
    std::vector<Yaml> list = scalar_list(section, fmt::format("each entry of '{}'", key), example);
    for (Yaml& path : list) path = resolved_path(std::move(path), open_.back(), config_.params);
    return list;
  }

  void include(const std::string& path) {
    std::error_code unreadable;  // reading the file says why
    const auto is_same = [&](const std::string& other) { return std::filesystem::equivalent(path, other, unreadable); };
    if (const auto again = std::ranges::find_if(open_, is_same); again != open_.end()) {
      reject(fmt::format("'{}' includes itself: {} -> {}", *again, joined({again, open_.end()}, " -> "), path),
             "move what both files need to a third");
    }
    if (std::ranges::any_of(included_, is_same)) return;
    if (included_.size() == limit::included_files)
      reject(fmt::format("a config may include {} files", limit::included_files));
    included_.push_back(path);
    const Yaml root = parse_yaml(read_config_bytes(path), path);
    expect(root, Yaml::Kind::map, "an included file", "define: {twice: {stages: [expr: 2 * _]}}");
    check_keys(root, {"define", "plugins", "include"}, "in an included file");
    read(root, path);
  }

  void define(const Definition& definition) {
    const auto [earlier, is_new] = config_.definitions.emplace(definition.name.text, definition);
    if (is_new) return;
    const Location other = earlier->second.name.location();
    reject(fmt::format("'{}' is already defined, in line {} of '{}'", definition.name.text, other.line, other.file),
           "give each stage a name of its own");
  }

  Config& config_;
  std::vector<std::string> open_;  // each includes the next
  std::vector<std::string> included_;
};

}  // namespace

void read_definitions(const Yaml& root, Config& config) { DefinitionReader(config).read(root, config.path); }

void load_definitions(const std::string& path, Config& config) {
  const Yaml root = parse_yaml(read_config_bytes(path), path);
  config.path = path;
  config.params = read_params(expect(root["params"], Yaml::Kind::map, "'params'", "params: {rows: 64}"), {});
  read_definitions(root, config);
}

std::vector<std::string> definition_keys() { return {"doc", "params", "inputs", "outputs", "stages"}; }

}  // namespace wavefuse::core
