#include "frontend/registry/arguments.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "frontend/config/diagnostics.hpp"

namespace wavefuse::core {
namespace {

wf_value value_of(const Number& number) {
  if (number.exact) return {.kind = WF_VALUE_INTEGER, .integer = *number.exact, .real = number.value.real()};
  return {.kind = WF_VALUE_NUMBER, .real = number.value.real(), .imag = number.value.imag()};
}

wf_value boolean(bool value) { return {.kind = WF_VALUE_BOOL, .integer = value ? 1 : 0, .real = value ? 1.0 : 0.0}; }

bool is_choice(const wf_param& param, std::string_view word) {
  return std::count(param.choices, param.choices + param.choice_count, word) != 0;
}

[[noreturn]] void reject_type(const wf_param& param, const wf_value& value) {
  const bool formula_list = param.type == WF_PARAM_FORMULA && value.kind == WF_VALUE_LIST;
  reject(fmt::format("'{}' must be {}, not {}", param.name, type_name(param), to_string(value)),
         formula_list ? "quote the formula" : suggest(to_string(value), choices_of(param)));
}

void check_range(const wf_param& param, double value) {
  if (std::isnan(value)) reject(fmt::format("'{}' must be a number, not nan", param.name));
  if (value < param.minimum) reject(fmt::format("'{}' must be at least {}, not {}", param.name, param.minimum, value));
  if (value > param.maximum) reject(fmt::format("'{}' must be at most {}, not {}", param.name, param.maximum, value));
}

wf_value checked_word(const wf_param& param, const wf_value& value) {
  if (value.text == nullptr) reject(fmt::format("the text for '{}' is a null pointer", param.name));
  if (is_choice(param, value.text)) return value;
  if (param.choice_count > 0) {
    reject(fmt::format("'{}' cannot be '{}'", param.name, value.text),
           suggest(value.text, choices_of(param), "choose from: " + joined(choices_of(param))));
  }
  if (param.type != WF_PARAM_TEXT && param.type != WF_PARAM_FORMULA && param.type != WF_PARAM_ANY) {
    reject_type(param, value);
  }
  return value;
}

wf_value checked_scalar(const wf_param& param, wf_value value) {
  if (value.kind == WF_VALUE_TEXT) return checked_word(param, value);
  if (value.kind == WF_VALUE_INTEGER) value = value_of(Number::integer(value.integer));
  const bool is_number = value.kind == WF_VALUE_INTEGER || value.kind == WF_VALUE_NUMBER;
  const bool is_real = is_number && value.imag == 0;
  switch (param.type) {
    case WF_PARAM_BOOL:
      if (value.kind == WF_VALUE_BOOL) return value;
      if (!is_real || (value.real != 0 && value.real != 1)) reject_type(param, value);
      return boolean(value.real != 0);
    case WF_PARAM_INTEGER:
    case WF_PARAM_INTEGERS:
      if (value.kind != WF_VALUE_INTEGER) {
        const auto whole = is_real ? Number::real(value.real).whole() : std::nullopt;
        if (!whole) reject_type(param, value);
        value = value_of(Number::integer(*whole));
      }
      break;
    case WF_PARAM_NUMBER:
      if (!is_real) reject_type(param, value);
      break;
    case WF_PARAM_NUMBERS:
      if (!is_number) reject_type(param, value);
      break;
    case WF_PARAM_ANY:
      if (value.kind == WF_VALUE_BOOL) return value;
      if (!is_number) reject_type(param, value);
      break;
    default:
      reject_type(param, value);
  }
  check_range(param, value.real);
  return value;
}

}  // namespace

Arguments::Arguments(const StageInfo& stage, const StageEntry& entry, const Scope& scope, NodeId input)
    : stage_(stage), values_(stage.params.size()), sources_(stage.params.size()) {
  if (entry.primary) {
    const auto primary = std::find_if(stage.params.begin(), stage.params.end(),
                                      [](const wf_param& param) { return (param.flags & WF_PARAM_PRIMARY) != 0; });
    if (primary == stage.params.end()) {
      reject_at(entry.primary.location(), fmt::format("'{}' takes no value by itself", entry.name),
                stage.params.empty()
                    ? "it has no parameters; name its inputs with {in: [a, b]}"
                    : fmt::format("name the parameter, as in {}: {{{}: ...}}", entry.name, stage.params.front().name));
    }
    sources_[primary - stage.params.begin()] = &entry.primary;
  }
  for (std::size_t i = 0; i < entry.parameters.keys.size(); ++i) {
    const Yaml& key = entry.parameters.keys[i];
    at_location(key.location(), [&] { sources_[index_of(key.text)] = &entry.parameters.items[i]; });
  }
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (sources_[i] == nullptr || !*sources_[i]) continue;
    const wf_param& param = stage.params[i];
    at_location(sources_[i]->location(), [&] { values_[i] = checked(param, read(param, *sources_[i], scope, input)); });
  }
  fill_defaults();
}

Arguments::Arguments(const StageInfo& stage, const wf_argument* arguments, int count)
    : stage_(stage), values_(stage.params.size()), sources_(stage.params.size()) {
  for (int i = 0; i < count; ++i) {
    const std::size_t index = index_of(arguments[i].name != nullptr ? arguments[i].name : "");
    if (arguments[i].value.kind != WF_VALUE_ABSENT) values_[index] = checked(stage.params[index], arguments[i].value);
  }
  fill_defaults();
}

const Yaml* Arguments::source_of(std::string_view name) const {
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (stage_.params[i].name == name) return sources_[i];
  }
  return nullptr;
}

const Yaml* Arguments::source_of_text(std::string_view text) const {
  const auto found = std::find_if(sources_.begin(), sources_.end(),
                                  [&](const Yaml* source) { return source != nullptr && source->text == text; });
  return found == sources_.end() ? nullptr : *found;
}

std::size_t Arguments::index_of(std::string_view name) const {
  std::vector<std::string> names;
  for (const wf_param& param : stage_.params) {
    if (param.name == name) return names.size();
    names.emplace_back(param.name);
  }
  names.insert(names.end(), {"in", "as"});
  reject(fmt::format("'{}' has no parameter '{}'", stage_.table.name, name), suggest(name, names));
}

wf_value Arguments::read(const wf_param& param, const Yaml& tree, const Scope& scope, NodeId input) {
  if (tree.is(Yaml::Kind::map) || !tree) {
    reject_at(tree.location(),
              fmt::format("'{}' must be {}, not {}", param.name, type_name(param), tree ? "a mapping" : "empty"));
  }
  if (tree.is(Yaml::Kind::list)) {
    std::vector<wf_value> items;
    items.reserve(tree.items.size());
    for (const Yaml& item : tree.items) items.push_back(read(param, item, scope, input));
    return list_of(std::move(items));
  }
  const wf_value text{.kind = WF_VALUE_TEXT, .text = tree.text.c_str()};
  if (param.type == WF_PARAM_TEXT || param.type == WF_PARAM_FORMULA || is_choice(param, tree.text)) return text;
  if (const auto truth = boolean_named(tree.text)) return boolean(*truth);
  const bool takes_words = param.type == WF_PARAM_ANY || param.type == WF_PARAM_BOOL || param.choice_count > 0;
  return takes_words && is_word(tree.text) ? text : value_of(scope.number(tree, input));
}

wf_value Arguments::checked(const wf_param& param, const wf_value& value) {
  const bool is_list = value.kind == WF_VALUE_LIST;
  const bool wants_list = param.type == WF_PARAM_INTEGERS || param.type == WF_PARAM_NUMBERS;
  if (!is_list && wants_list && value.kind != WF_VALUE_TEXT) return list_of({checked_scalar(param, value)});
  if (!is_list || (!wants_list && param.type != WF_PARAM_ANY)) return checked_scalar(param, value);
  std::vector<wf_value> items;
  items.reserve(std::max(value.count, 0));
  for (int i = 0; i < value.count; ++i) {
    items.push_back(wants_list ? checked_scalar(param, value.items[i]) : checked(param, value.items[i]));
  }
  return list_of(std::move(items));
}

wf_value Arguments::list_of(std::vector<wf_value> items) {
  const auto& kept = lists_.emplace_back(std::move(items));
  return {.kind = WF_VALUE_LIST, .count = static_cast<std::int32_t>(kept.size()), .items = kept.data()};
}

void Arguments::fill_defaults() {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const wf_param& param = stage_.params[i];
    if (values_[i].kind != WF_VALUE_ABSENT) continue;
    if ((param.flags & WF_PARAM_REQUIRED) != 0) {
      reject(fmt::format("'{}' needs the parameter '{}'", stage_.table.name, param.name),
             fmt::format("{}: {}", param.name, param.doc));
    }
    values_[i] = param.fallback;
  }
}

std::vector<std::string> choices_of(const wf_param& param) {
  return {param.choices, param.choices + std::max(param.choice_count, 0)};
}

std::string to_string(const wf_value& value) {
  switch (value.kind) {
    case WF_VALUE_BOOL:
      return value.integer != 0 ? "true" : "false";
    case WF_VALUE_INTEGER:
      return fmt::format("{}", value.integer);
    case WF_VALUE_NUMBER:
      return to_string(Number{{value.real, value.imag}, value.imag != 0});
    case WF_VALUE_TEXT:
      return value.text;
    case WF_VALUE_LIST: {
      std::vector<std::string> items(value.count);
      for (int i = 0; i < value.count; ++i) items[i] = to_string(value.items[i]);
      return "[" + joined(items) + "]";
    }
    default:
      return "";
  }
}

std::string_view type_name(const wf_param& param) {
  constexpr std::array names{"true or false",           "a whole number",    "a real number", "a word",
                             "a list of whole numbers", "a list of numbers", "a formula",     "a number, word or list"};
  return names.at(param.type);
}

}  // namespace wavefuse::core
