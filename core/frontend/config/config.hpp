// A config whose structure has been checked. Numbers are still formulas, since they may ask for an input's size.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/config/formula.hpp"
#include "frontend/config/yaml.hpp"
#include "ir/dtype.hpp"

namespace wavefuse::core {

struct InputEntry {
  std::string name;
  Location location;
  Yaml file;  // its text is ready to open
  Yaml values;
  Yaml generate;
  Yaml shape;
  std::optional<DType> dtype;
  Yaml seed;
  Yaml rate;
  Yaml center;
  Yaml spacing;
  Yaml select;
  Yaml format;
  Yaml offset;
};

struct StageEntry {
  std::string name;
  Location location;
  std::vector<Yaml> in;  // empty for the default
  std::vector<Yaml> as;  // a name for each of the first results
  Yaml primary;          // from `name: value`
  Yaml parameters;       // a map, or absent
};

struct OutputEntry {
  std::string name;
  Location location;
  Yaml from;
  Yaml file;  // its text is ready to open
  Yaml select;
  Yaml format;
  bool print = false;
  Yaml annotations;  // the name of a value
};

// A parameter that may change during a run.
struct LiveEntry {
  Yaml name;
  Yaml range;  // the least and the greatest value, or absent
};

// A stage that a config defines. Its parameters are not yet written out.
struct Definition {
  Yaml name;
  std::string doc;
  Yaml params;  // a map of defaults, where an absent one is required
  std::vector<Yaml> inputs;
  std::vector<Yaml> outputs;
  Yaml stages;
};

struct Config {
  std::string path;
  Params params;
  std::vector<Yaml> plugins;  // their text is ready to open
  std::vector<LiveEntry> live;
  std::map<std::string, Definition> definitions;
  std::vector<InputEntry> inputs;
  std::vector<StageEntry> stages;
  std::vector<OutputEntry> outputs;
};

// Parameters' values as YAML text, by name.
using Overrides = std::map<std::string, std::string>;

Config parse_config(std::string_view bytes, const std::string& path, const Overrides& overrides = {});
Config load_config(const std::string& path, const Overrides& overrides = {});

// true, yes, on and their opposites, in any letter case.
std::optional<bool> boolean_named(std::string_view word);
std::vector<std::string> dtype_names();
// The keys that each kind of entry accepts.
std::vector<std::string> top_level_keys();
std::vector<std::string> input_keys();
std::vector<std::string> output_keys();

}  // namespace wavefuse::core
