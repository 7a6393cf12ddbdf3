// What a file holds, and which stages and devices there are.
#include <fmt/core.h>

#include <cmath>

#include "frontend/config/functions.hpp"
#include "frontend/entries/own_stages.hpp"
#include "frontend/registry/arguments.hpp"
#include "io/samples/layout.hpp"
#include "report/json.hpp"

namespace wavefuse::core {
namespace {

bool has_flag(const wf_param& param, std::uint32_t flag) { return (param.flags & flag) != 0; }

Json stage_json(const StageInfo& stage) {
  Json params = Json::array();
  for (const wf_param& param : stage.params) {
    params.push_back({{"name", param.name},
                      {"doc", param.doc},
                      {"type", type_name(param)},
                      {"default", to_string(param.fallback)},
                      {"required", has_flag(param, WF_PARAM_REQUIRED)},
                      {"primary", has_flag(param, WF_PARAM_PRIMARY)},
                      {"choices", choices_of(param)}});
    if (std::isfinite(param.minimum)) params.back()["minimum"] = param.minimum;
    if (std::isfinite(param.maximum)) params.back()["maximum"] = param.maximum;
  }
  return {{"name", stage.table.name},
          {"doc", stage.table.doc},
          {"min_inputs", stage.table.min_inputs},
          {"max_inputs", stage.table.max_inputs < 0 ? Json() : Json(stage.table.max_inputs)},
          {"params", params},
          {"plugin", stage.file}};
}

Json written_stage(const std::string& name, const std::string& doc, std::size_t inputs,
                   const std::vector<OwnStage::Key>& keys, bool has_primary, const std::string& file) {
  Json params = Json::array();
  for (const OwnStage::Key& key : keys) {
    params.push_back({{"name", key.name},
                      {"doc", key.doc},
                      {"type", key.takes},
                      {"default", key.fallback.value_or("")},
                      {"required", !key.fallback},
                      {"primary", has_primary && params.empty()},
                      {"choices", Json::array()}});
  }
  return {{"name", name},         {"doc", doc},       {"min_inputs", inputs},
          {"max_inputs", inputs}, {"params", params}, {"plugin", file}};
}

Json stage_json(const OwnStage& stage) {
  return written_stage(stage.name, stage.doc, 1, stage.keys, false, "wavefuse itself");
}

std::string as_written(const Yaml& value) {
  std::vector<std::string> items;
  for (const Yaml& item : value.items) items.push_back(as_written(item));
  return value.is(Yaml::Kind::scalar) ? value.text : "[" + joined(items) + "]";
}

Json stage_json(const Definition& stage) {
  std::vector<OwnStage::Key> keys;
  for (const Yaml& key : stage.params.keys) {
    const Yaml& fallback = stage.params[key.text];
    keys.push_back({key.text, "any value", fallback ? std::optional(as_written(fallback)) : std::nullopt});
  }
  return written_stage(stage.name.text, stage.doc, std::max<std::size_t>(stage.inputs.size(), 1), keys, true,
                       stage.name.location().file);
}

void describe_opened(const FileReader& file, Json& json) {
  const wf_layout& layout = file.layout();
  const Shape shape = logical_shape(layout);
  json.update(array_json(logical_dtype(layout), shape));
  json["stored_dtype"] = name_of(static_cast<DType>(layout.dtype));
  json["scaled"] = layout.scaled != 0;
  if (shape.empty() || file.axes().back().stated == 0) return;

  const Axis& axis = file.axes().back();
  // This drops the rounding in 1 / (1 / rate).
  const auto add = [&](const char* name, double value) { json[name] = std::stod(fmt::format("{:.12g}", value)); };
  if (std::string_view(axis.unit) != "s") {
    add("step", axis.step);
    json["unit"] = std::string(axis.unit);
    return;
  }
  add("rate", 1 / axis.step);
  if (shape.back().known()) add("duration", static_cast<double>(shape.back().value()) * axis.step);
  if (axis.centre != 0) add("centre", axis.centre);
}

}  // namespace

std::string file_report(const Registry& registry, const FileSpec& spec, const Warn& warn) {
  FileReader file(registry, spec, warn);
  Json json{{"file", spec.path}, {"format", file.format().table.name}};
  const NamedLayouts variables = spec.select.empty() ? file.variables() : NamedLayouts();
  if (variables.size() <= 1) {
    file.open();
    describe_opened(file, json);
  }
  for (const auto& [name, layout] : variables) {
    json["variables"][name] = array_json(logical_dtype(layout), logical_shape(layout));
  }
  return dumped(json);
}

std::string stages_report(const Registry& registry, const Config& config, const std::string& name) {
  // A later one takes an earlier one's place, as it does in a config.
  std::map<std::string, Json> stages;
  for (const OwnStage& stage : own_stages()) stages[stage.name] = stage_json(stage);
  for (const auto& [own, stage] : registry.stages()) stages[own] = stage_json(stage);
  for (const auto& [own, definition] : config.definitions) stages[own] = stage_json(definition);
  if (stages.contains(name)) return dumped(stages[name]);
  if (!name.empty()) reject_unknown_stage(name, config, registry);
  Json list = Json::array();
  for (const auto& each : stages) list.push_back(each.second);
  return dumped(list);
}

std::string functions_report() {
  Json json = Json::object();
  for (const FormulaFunction& function : formula_functions()) {
    if (function.kind == Formula::Kind::map) json[std::string(function.name)] = function.arity;
  }
  return dumped(json);
}

std::string devices_report() {
  Json json{{"devices", Json::array()},
            {"unavailable", Json::object()},
            {"hints", Json::object()},
            {"files", Json::object()}};
  for (const char* name : {"cpu", "cuda"}) {
    try {
      Backend& module = backend(name);
      for (const auto& [library, path] : module.files()) {
        if (!path.empty()) {
          json["files"][library] = path;
        } else {
          json["unavailable"][library] = "the loader cannot find it";
          json["hints"][library] = cuda_remedy();
        }
      }
      for (const DeviceInfo& device : module.devices()) {
        const Target& target = device.target;
        json["devices"].push_back({{"id", device.id},
                                   {"name", device.name},
                                   {"memory_bytes", device.memory_bytes},
                                   {"processors", target.processors},
                                   {"arch", target.gpu ? Json(fmt::format("sm_{}", target.arch)) : Json()},
                                   {"libraries", module.versions()}});
        if (const std::string why = module.obstacle(device); !why.empty()) json["unavailable"][device.id] = why;
      }
    } catch (const Error& error) {
      json["unavailable"][name] = error.what();
      if (!error.hint.empty()) json["hints"][name] = error.hint;
    }
  }
  return dumped(json);
}

}  // namespace wavefuse::core
