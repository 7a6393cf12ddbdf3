#include "frontend/entries/entry.hpp"

#include <fmt/core.h>

#include "frontend/config/limits.hpp"
#include "frontend/config/reading.hpp"
#include "frontend/entries/build_stages.hpp"
#include "frontend/entries/own_stages.hpp"

namespace wavefuse::core {
namespace {

// A user's stage comes first. Within its own definition, a name means the stage that it stands in for.
std::vector<NodeId> build_by_kind(const EntryCall& call) {
  EntryContext& context = call.context;
  const std::string& name = call.entry.name;
  if (++context.built > limit::stages_built) {
    reject(fmt::format("with its defined stages written out, the config is over the limit of {} stages",
                       limit::stages_built),
           "use 'repeat' for what is done many times");
  }
  const bool is_plugin = context.registry.stages().contains(name);
  if (const auto defined = context.config.definitions.find(name); defined != context.config.definitions.end()) {
    const bool wraps = !context.expanding.empty() && context.expanding.back() == &defined->second;
    if (!wraps || !(is_plugin || own_stage(name) != nullptr)) return build_defined_stage(call, defined->second);
  }
  if (is_plugin) return build_plugin_stage(call);
  if (name == "repeat") return build_repeat(call);
  if (name == "recur") return build_recur(call);
  reject_unknown_stage(name, context.config, context.registry);
}

}  // namespace

std::vector<NodeId> EntryCall::inputs() const {
  std::vector<NodeId> values;
  values.reserve(entry.in.size());
  for (const Yaml& name : entry.in) values.push_back(find_value(scope, name, previous));
  return entry.in.empty() ? std::vector{previous} : values;
}

void EntryCall::check_own_keys() const {
  std::vector<std::string> keys;
  for (const OwnStage::Key& key : own_stage(entry.name)->keys) keys.push_back(key.name);
  if (entry.primary) reject(fmt::format("'{}' takes named parameters", entry.name), "they are " + joined(keys));
  if (entry.in.size() > 1) {
    reject(fmt::format("'{}' takes 1 input, not {}", entry.name, entry.in.size()),
           "it can read any other value by its name");
  }
  check_keys(entry.parameters, keys, fmt::format("in '{}'", entry.name));
}

void EntryCall::expect_results(std::size_t count) const {
  if (entry.as.size() <= count) return;
  reject(fmt::format("'{}' gives {} result{}, not {}", entry.name, count, count == 1 ? "" : "s", entry.as.size()));
}

const Yaml& EntryCall::required(const std::string& key, std::string_view example) const {
  const Yaml& value = entry.parameters[key];
  if (!value) reject(fmt::format("'{}' needs '{}'", entry.name, key), fmt::format("for example, {}: {}", key, example));
  return value;
}

NodeId build_entry(const EntryCall& call, ErrorCollector& errors) {
  const StageEntry& entry = call.entry;
  Builder& builder = call.scope.builder();
  begin_stage(call.context.graph, builder, entry.name, entry.location);
  std::vector<NodeId> results;
  try {
    errors.attempt(entry.location, [&] { results = build_by_kind(call); });
  } catch (const AlreadyReported&) {  // its results are failed values too
  }
  results.resize(call.result_count(), failed_value);
  for (const std::string& message : builder.take_warnings()) call.context.warn(message, entry.location);
  for (std::size_t i = 0; i < entry.as.size(); ++i) {
    errors.attempt(entry.as[i].location(), [&] { call.scope.define(entry.as[i].text, results[i]); });
  }
  return results.front();
}

NodeId build_entries(EntryContext& context, Scope& scope, const Yaml& stages, NodeId previous) {
  const StageId outer = scope.builder().set_stage(-1);
  for (const Yaml& item : expect(stages, Yaml::Kind::list, "'stages'", "stages: [fft, power]").items) {
    ErrorCollector errors;
    errors.attempt(item.location(), [&] {
      previous = build_entry({context, scope, read_stage(item), previous}, errors);
    });
    errors.throw_if_any();
  }
  scope.builder().set_stage(outer);
  return previous;
}

NodeId find_value(const Scope& scope, const Yaml& name, NodeId previous) {
  NodeId value = failed_value;
  at_location(name.location(), [&] { value = scope.find(name.text, previous); });
  return value;
}

NodeId formula_value(const Scope& scope, const Yaml& formula, NodeId previous) {
  if (!formula.is(Yaml::Kind::scalar)) reject_at(formula.location(), "this must be a name, a number or a formula");
  if (scope.has(formula.text)) return scope.find(formula.text, previous);
  NodeId value = failed_value;
  try {
    within_formula(formula, [&] { value = scope.array(formula.text, previous); });
  } catch (const AlreadyReported&) {  // what it reads has failed
  }
  return value;
}

}  // namespace wavefuse::core
