#include <fmt/core.h>

#include "frontend/config/limits.hpp"
#include "frontend/config/params.hpp"
#include "frontend/config/reading.hpp"
#include "frontend/entries/entry.hpp"

namespace wavefuse::core {
namespace {

// An argument as the definition can read it: with the caller's parameters written out, and its sizes worked out.
Yaml closed(Yaml value, const Scope& scope, NodeId input) {
  for (Yaml& item : value.items) item = closed(std::move(item), scope, input);
  if (!value.is(Yaml::Kind::scalar)) return value;
  value = without_params(std::move(value), scope.params());
  if (value.text.find("size") == std::string::npos) return value;
  try {
    const Number number = scope.number(value, input);
    if (const auto whole = number.whole())
      value.text = std::to_string(*whole);
    else if (!number.complex)
      value.text = fmt::format("{}", number.value.real());
  } catch (const Error&) {  // it is a formula over arrays, or a word
  }
  return value;
}

Params arguments_of(const EntryCall& call, const Definition& definition, NodeId input) {
  const StageEntry& entry = call.entry;
  const Yaml& declared = definition.params;
  std::vector<std::string> names;
  for (const Yaml& key : declared.keys) names.push_back(key.text);
  check_keys(entry.parameters, names, fmt::format("in '{}'", entry.name));
  if (entry.primary && names.empty()) reject(fmt::format("'{}' has no parameters", entry.name));

  Params params;
  for (const auto& [name, value] : call.context.config.params)
    params[name] = without_params(value, call.context.config.params);
  for (std::size_t i = 0; i < names.size(); i++) {
    const Yaml& given = i == 0 && entry.primary ? entry.primary : entry.parameters[names[i]];
    if (!given && !declared.items[i]) reject(fmt::format("'{}' needs '{}'", entry.name, names[i]));
    // A default may use the config's parameters, and the ones before it.
    params[names[i]] = given ? closed(given, call.scope, input) : without_params(declared.items[i], params);
  }
  return params;
}

void check_no_cycle(const std::vector<const Definition*>& expanding, const Definition& definition) {
  std::string chain;
  for (auto each = std::ranges::find(expanding, &definition); each != expanding.end(); ++each)
    chain += (*each)->name.text + " -> ";
  if (chain.empty()) return;
  reject(fmt::format("'{0}' is defined in terms of itself: {1}{0}", definition.name.text, chain),
         "use 'repeat' for a loop");
}

std::vector<NodeId> write_out(const EntryCall& call, const Definition& definition, const std::vector<NodeId>& inputs,
                              const Params& params) {
  Yaml stages = definition.stages;
  substitute_params(stages, params);
  Scope scope(call.scope.builder(), params);
  for (std::size_t i = 0; i < definition.inputs.size(); i++) {
    const Yaml& name = definition.inputs[i];
    if (name.text != "_") at_location(name.location(), [&] { scope.define(name.text, inputs[i]); });
  }
  const NodeId last = build_entries(call.context, scope, stages, inputs.front());
  std::vector<NodeId> results;
  results.reserve(definition.outputs.size());
  for (const Yaml& name : definition.outputs) results.push_back(find_value(scope, name, last));
  return results.empty() ? std::vector{last} : results;
}

}  // namespace

std::vector<NodeId> build_defined_stage(const EntryCall& call, const Definition& definition) {
  const StageEntry& entry = call.entry;
  std::vector<const Definition*>& expanding = call.context.expanding;
  check_no_cycle(expanding, definition);
  if (expanding.size() >= limit::nesting) reject(fmt::format("defined stages are nested over {} deep", limit::nesting));
  const std::vector<NodeId> inputs = call.inputs();
  if (const std::size_t wanted = std::max<std::size_t>(definition.inputs.size(), 1); inputs.size() != wanted) {
    reject(fmt::format("'{}' takes {} input{}, not {}", entry.name, wanted, wanted == 1 ? "" : "s", inputs.size()),
           inputs.size() < wanted ? "list them, as in 'in: [_, other]', where _ is the result above" : "");
  }
  call.expect_results(std::max<std::size_t>(definition.outputs.size(), 1));
  const Params params = arguments_of(call, definition, inputs.front());

  expanding.push_back(&definition);
  const std::unique_ptr<decltype(call.context.expanding), void (*)(decltype(&expanding))> leave(
      &expanding, [](auto* list) { list->pop_back(); });
  try {
    return write_out(call, definition, inputs, params);
  } catch (Error& error) {
    error.uses.emplace_back(entry.name, entry.location);
    throw;
  }
}

}  // namespace wavefuse::core
