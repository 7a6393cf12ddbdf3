#include "frontend/config/config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/config/definitions.hpp"
#include "frontend/config/diagnostics.hpp"
#include "frontend/config/limits.hpp"
#include "frontend/config/params.hpp"
#include "frontend/config/reading.hpp"
#include "frontend/config/text.hpp"

namespace wavefuse::core {
namespace {

using Kind = Yaml::Kind;

void check_source(const InputEntry& input) {
  const int sources = (input.file ? 1 : 0) + (input.values ? 1 : 0) + (input.generate ? 1 : 0);
  if (sources > 1)
    reject(fmt::format("input '{}' has several sources", input.name), "keep one of 'file', 'values' and 'generate'");
  if (input.generate && !input.shape) reject("'generate' needs a 'shape'", "for example, shape: [64, 64]");
  for (const auto& [key, value] : {std::pair{"shape", &input.shape}, {"seed", &input.seed}}) {
    if (*value && !input.generate) reject_at(value->location(), fmt::format("'{}' only goes with 'generate'", key));
  }
  if (input.rate && input.spacing) reject_at(input.spacing.location(), "give 'rate' or 'spacing', not both");
}

InputEntry read_input(const Yaml& key, const Yaml& entry, const Config& config) {
  check_name(key);
  expect(entry, Kind::map, fmt::format("input '{}'", key.text), key.text + ": {file: data.npy}");
  check_keys(entry, input_keys(), "in an input");
  InputEntry input{.name = key.text,
                   .location = key.location(),
                   .file = resolved_path(scalar_at(entry, "file", "data.npy"), config.path, config.params),
                   .values = entry["values"],
                   .generate = scalar_at(entry, "generate", "random"),
                   .shape = entry["shape"],
                   .seed = scalar_at(entry, "seed", "7"),
                   .rate = scalar_at(entry, "rate", "48000"),
                   .center = scalar_at(entry, "center", "100e6"),
                   .spacing = entry["spacing"],
                   .select = scalar_at(entry, "select", "strain"),
                   .format = scalar_at(entry, "format", "ci16_le"),
                   .offset = scalar_at(entry, "offset", "127.5")};
  if (const Yaml& dtype = scalar_at(entry, "dtype", "float32")) {
    input.dtype = dtype_named(dtype.text);
    if (!input.dtype) {
      reject_at(dtype.location(), fmt::format("unknown dtype '{}'", dtype.text), suggest(dtype.text, dtype_names()));
    }
  }
  check_source(input);
  return input;
}

OutputEntry read_output(const Yaml& key, const Yaml& entry, const Config& config) {
  expect(entry, Kind::map, fmt::format("output '{}'", key.text), key.text + ": {file: result.npy}");
  check_keys(entry, output_keys(), "in an output");
  const Yaml& print = scalar_at(entry, "print", "true");
  if (print && !boolean_named(print.text)) reject_at(print.location(), "'print' must be true or false");
  return {.name = key.text,
          .location = key.location(),
          .from = scalar_at(entry, "from", "spectrum"),
          .file = resolved_path(scalar_at(entry, "file", "result.npy"), config.path, config.params),
          .select = scalar_at(entry, "select", "spectrum"),
          .format = scalar_at(entry, "format", "ci16_le"),
          .print = boolean_named(print.text).value_or(false),
          .annotations = scalar_at(entry, "annotations", "bursts")};
}

void check_top_level(const Yaml& root) {
  if (!root) reject("the config is empty", "a config has 'inputs', 'stages' and 'outputs'");
  expect(root, Kind::map, "a config", "'inputs:', 'stages:' and 'outputs:', each on a line of its own");
  check_keys(root, top_level_keys(), "at the top level");
  if (const Yaml& version = scalar_at(root, "version", "1"); version && version.text != "1" && version.text != "1.0") {
    reject_at(version.location(), fmt::format("this wavefuse reads configs of version 1, not {}", version.text));
  }
  expect(root["params"], Kind::map, "'params'", "params: {rows: 64}");
}

void check_sections(const Yaml& root) {
  if (expect(root["inputs"], Kind::map, "'inputs'", "inputs: {signal: {file: data.npy}}").keys.empty()) {
    reject("the config has no inputs", "for example, inputs: {signal: {file: data.npy}}");
  }
  if (expect(root["stages"], Kind::list, "'stages'", "stages: [fft, power]").items.size() > limit::stages) {
    reject_at(root["stages"].location(), fmt::format("the config is over the limit of {} stages", limit::stages));
  }
  if (expect(root["outputs"], Kind::map, "'outputs'", "outputs: {result: {}}").keys.empty()) {
    reject("the config has no outputs", "for example, outputs: {result: {file: result.npy}}");
  }
}

}  // namespace

Config parse_config(std::string_view bytes, const std::string& path, const Overrides& overrides) {
  Yaml root = parse_yaml(bytes, path);
  const Location top{path, 1, 1};
  at_location(top, [&] { check_top_level(root); });
  Config config{.path = path, .params = read_params(root["params"], overrides)};
  read_definitions(root, config);
  // A definition has parameters of its own, which are written out where it is used.
  for (std::size_t i = 0; i < root.keys.size(); ++i) {
    if (root.keys[i].text == "define") root.items[i] = {};
  }
  substitute_params(root, config.params);
  at_location(top, [&] { check_sections(root); });

  config.live = read_live(root["live"], config.params);
  ErrorCollector errors;
  const auto read_section = [&](const Yaml& section, auto read, auto& entries) {
    for (std::size_t i = 0; i < section.keys.size(); ++i) {
      const Yaml& key = section.keys[i];
      errors.attempt(key.location(), [&] { entries.push_back(read(key, section.items[i], config)); });
    }
  };
  read_section(root["inputs"], read_input, config.inputs);
  for (const Yaml& entry : root["stages"].items) {
    errors.attempt(entry.location(), [&] { config.stages.push_back(read_stage(entry)); });
  }
  read_section(root["outputs"], read_output, config.outputs);
  errors.throw_if_any();
  return config;
}

Config load_config(const std::string& path, const Overrides& overrides) {
  return parse_config(read_config_bytes(path), path, overrides);
}

std::optional<bool> boolean_named(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "yes" || lower == "on") return true;
  if (lower == "false" || lower == "no" || lower == "off") return false;
  return std::nullopt;
}

std::vector<std::string> dtype_names() {
  std::vector<std::string> names(dtype_count);
  for (int i = 0; i < dtype_count; ++i) names[i] = name_of(static_cast<DType>(i));
  return names;
}

std::vector<std::string> top_level_keys() {
  return {"version", "params", "live", "plugins", "include", "define", "inputs", "stages", "outputs"};
}
std::vector<std::string> input_keys() {
  return {"file", "values", "generate", "shape",  "dtype",  "seed",
          "rate", "center", "spacing",  "select", "format", "offset"};
}
std::vector<std::string> output_keys() { return {"from", "file", "select", "format", "annotations", "print"}; }

}  // namespace wavefuse::core
