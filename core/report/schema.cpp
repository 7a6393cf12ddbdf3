// A JSON Schema for configs, so that editors can complete and check them.
#include "frontend/entries/own_stages.hpp"
#include "frontend/registry/arguments.hpp"
#include "report/json.hpp"

namespace wavefuse::core {
namespace {

Json any_of(const std::vector<Json>& choices) { return {{"anyOf", choices}}; }
Json of_type(const std::vector<std::string>& types) { return {{"type", types}}; }
Json one_or_list(const Json& item) { return any_of({item, {{"type", "array"}, {"items", item}}}); }
Json one_of_words(const std::vector<std::string>& words) {
  return any_of({{{"enum", words}}, {{"type", "string"}, {"pattern", "^\\$"}}});
}
// Any number may be written as a formula.
Json number_schema() { return of_type({"number", "string"}); }
Json name_schema() { return of_type({"string", "integer"}); }

Json described(Json schema, const std::string& doc) {
  schema["description"] = doc;
  return schema;
}

Json object_schema(const Json& properties) {
  return {{"type", Json::array({"object", "null"})}, {"properties", properties}, {"additionalProperties", false}};
}

Json named_entries(const Json& properties) {
  return {{"type", "object"}, {"minProperties", 1}, {"additionalProperties", object_schema(properties)}};
}

Json param_schema(const wf_param& param) {
  Json number = number_schema();
  if (std::isfinite(param.minimum)) number["minimum"] = param.minimum;
  if (std::isfinite(param.maximum)) number["maximum"] = param.maximum;
  const std::vector<std::string> choices = choices_of(param);
  Json schema = number;
  if (param.type == WF_PARAM_BOOL) schema = of_type({"boolean", "integer", "string"});
  if (param.type == WF_PARAM_INTEGERS || param.type == WF_PARAM_NUMBERS) schema = one_or_list(number);
  if (param.type == WF_PARAM_ANY) schema = of_type({"boolean", "number", "string", "array"});
  if (!choices.empty())
    schema = param.type == WF_PARAM_TEXT ? one_of_words(choices) : any_of({{{"enum", choices}}, schema});
  return described(schema, param.doc);
}

Json stage_list() { return {{"type", Json::array({"array", "null"})}, {"items", {{"$ref", "#/definitions/stage"}}}}; }

// The names of defined stages are not known here, so a config that has any may list stages that the schema lacks.
Json checked_stages() {
  return {{"if", any_of({{{"required", {"define"}}}, {{"required", {"include"}}}})},
          {"else", {{"properties", {{"stages", stage_list()}}}}}};
}

Json definition_properties() {
  const Json names = one_or_list(name_schema());
  return {{"doc", described(of_type({"string"}), "What it does, for 'wavefuse stages'.")},
          {"params", described(of_type({"object", "null"}), "Its parameters' defaults. Null makes one required.")},
          {"inputs", described(names, "Names for its inputs. The default is one, which is _.")},
          {"outputs", described(names, "The values that it gives. The default is the last result.")},
          {"stages", of_type({"array"})}};
}

Json stage_schema(const Registry& registry) {
  const Json wiring{
      {"in", described(one_or_list(name_schema()), "The values to read. The default is the result above.")},
      {"as", described(one_or_list(name_schema()), "A name for the result, or for each of several.")}};
  Json entries = wiring;
  std::vector<Json> forms;
  for (const OwnStage& stage : own_stages()) {
    Json properties = wiring;
    for (const OwnStage::Key& key : stage.keys)
      properties[key.name] = described(key.name == "stages" ? stage_list() : Json::object(), key.doc);
    entries[stage.name] = described(object_schema(properties), stage.doc);
  }
  for (const auto& [name, stage] : registry.stages()) {
    Json properties = wiring;
    std::vector<Json> bodies;
    for (const wf_param& param : stage.params) {
      properties[param.name] = param_schema(param);
      if ((param.flags & WF_PARAM_PRIMARY) != 0) bodies.push_back(param_schema(param));
    }
    bodies.push_back(object_schema(properties));
    entries[name] = described(any_of(bodies), stage.table.doc);
    forms.push_back(described({{"const", name}}, stage.table.doc));
  }
  forms.push_back(object_schema(entries));
  return any_of(forms);
}

Json input_properties() {
  const Json text = of_type({"string"});
  return {{"file", described(text, "A data file, relative to the config.")},
          {"values", described(of_type({"array", "number", "string"}), "The values, as nested lists.")},
          {"generate", described(number_schema(), "A formula, or random.")},
          {"shape", described(one_or_list(number_schema()), "The shape to generate.")},
          {"dtype", described(one_of_words(dtype_names()), "Converts the input.")},
          {"seed", described(number_schema(), "For random. The default is the input's position.")},
          {"rate", described(number_schema(), "Samples a second along the last axis.")},
          {"center", described(number_schema(), "The radio frequency that 0 Hz stands for.")},
          {"spacing", described(one_or_list(number_schema()), "The step along each axis.")},
          {"select", described(name_schema(), "A variable, dataset or column.")},
          {"format", described(text, "A SigMF datatype, such as ci16_le, for a file with no header.")},
          {"offset", described(number_schema(), "What to subtract from stored integers.")}};
}

Json output_properties() {
  const Json text = of_type({"string"});
  return {{"from", described(name_schema(), "The value to take. The default has the output's name.")},
          {"file", described(text, "Where to write it, relative to the config.")},
          {"select", described(name_schema(), "The variable's name in the file.")},
          {"format", described(text, "A SigMF datatype, such as ri16_le, for the stored samples.")},
          {"annotations", described(name_schema(), "For SigMF: the value whose (2, events) indices mark it.")},
          {"print", described(of_type({"boolean", "string"}), "Print the values.")}};
}

}  // namespace

std::string config_schema(const Registry& registry) {
  Json json{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A wavefuse pipeline"}};
  json.update(object_schema(
      {{"version", {{"const", 1}}},
       {"params", described(of_type({"object", "null"}), "Values that $name stands for, and that --set overrides.")},
       {"live", described(of_type({"array", "null"}), "The parameters that may change during a run.")},
       {"plugins", described(one_or_list(of_type({"string"})), "Plugin libraries, or folders of them.")},
       {"inputs", named_entries(input_properties())},
       {"include", described(one_or_list(of_type({"string"})), "Files that hold 'define' and 'plugins'.")},
       {"define", described(named_entries(definition_properties()), "Stages that are made of other stages.")},
       {"stages", of_type({"array", "null"})},
       {"outputs", named_entries(output_properties())}}));
  json.update(checked_stages());
  json["definitions"]["stage"] = stage_schema(registry);
  json["type"] = "object";
  json["required"] = Json::array({"inputs", "outputs"});
  return dumped(json);
}

}  // namespace wavefuse::core
