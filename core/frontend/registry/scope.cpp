#include "frontend/registry/scope.hpp"

#include <fmt/core.h>

#include "frontend/config/diagnostics.hpp"
#include "frontend/registry/signal_map.hpp"
#include "frontend/registry/whole_numbers.hpp"

namespace wavefuse::core {
namespace {

using Kind = Formula::Kind;

// The first part that keeps a formula from being a plain number.
const Formula* first_array(const Formula& formula) {
  if (formula.kind == Kind::value || formula.kind == Kind::index || formula.kind == Kind::coord) return &formula;
  for (const Formula& argument : formula.arguments) {
    if (const Formula* found = first_array(argument)) return found;
  }
  return nullptr;
}

}  // namespace

void Scope::define(const std::string& name, NodeId value) {
  if (values_.contains(name) && !variables_.contains(name)) {
    reject(fmt::format("the name '{}' is already taken", name),
           iteration_ == no_value
               ? "give each value a name of its own"
               : fmt::format("give each value a name of its own, or list it in the loop's 'carry', as "
                             "in 'carry: {{{0}: {0}}}'",
                             name));
  }
  replace(name, value);
}

void Scope::define_variable(const std::string& name, NodeId value) {
  variables_.insert(name);
  replace(name, value);
}

void Scope::replace(const std::string& name, NodeId value) {
  values_[name] = value;
  names_[value] = name;
}

Scope Scope::for_round(NodeId iteration) const {
  Scope body = *this;
  body.variables_.clear();
  body.iteration_ = iteration;
  return body;
}

NodeId Scope::find(const std::string& name, NodeId current) const {
  if (name == "_" && current != no_value) return current;
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  if (is_iteration(name)) return iteration_;
  const std::string message = fmt::format("unknown value '{}'", name);
  if (params_.contains(name)) reject(message, fmt::format("a parameter is written ${}", name));
  std::vector<std::string> names;
  for (const auto& each : values_) names.push_back(each.first);
  if (name == "iteration") reject(message, "it counts the rounds within a 'repeat'");
  std::string hint = suggest(name, names, "a value is an input, or a result that was named above with 'as'");
  if (iteration_ != no_value)
    hint += fmt::format("\n  to pass it from round to round, give it a first value, as in 'carry: {{{}: 0}}'", name);
  reject(message, hint);
}

const std::string& Scope::name_of(NodeId value) const {
  static const std::string none;
  const auto found = names_.find(value);
  return found == names_.end() ? none : found->second;
}

NodeId Scope::usable(const Formula& formula, NodeId current) const {
  try {
    const NodeId value = find(formula.name, current);
    if (value == failed_value) throw AlreadyReported();
    return value;
  } catch (const Error& error) {
    throw FormulaError(formula.offset, error.what(), error.hint);
  }
}

Extent Scope::length(const Formula& size, int axis, NodeId current) const {
  const NodeId value = usable(size, current);
  return builder_[value].shape[builder_.axis_of(value, axis)];
}

Number Scope::number(const Yaml& scalar, NodeId current) const {
  if (!scalar.is(Yaml::Kind::scalar)) {
    reject_at(scalar.location(), scalar ? "this must be a single number" : "a number is missing here");
  }
  Number result;
  within_formula(scalar, [&] {
    const Formula formula = parse_formula(scalar.text, params_);
    if (const Formula* array = first_array(formula)) {
      throw FormulaError(array->offset, fmt::format("'{}' is not a number", scalar.text),
                         params_.contains(array->name)
                             ? fmt::format("a parameter is written ${}", array->name)
                             : "a number may be a formula of literals, $parameters and size(name, axis)");
    }
    result = *evaluate(formula, [&](const Formula& size, int axis) { return length(size, axis, current).value(); });
  });
  return result;
}

std::int64_t Scope::integer(const Yaml& scalar, NodeId current) const {
  const Number value = number(scalar, current);
  const auto whole = value.whole();
  if (!whole) reject_at(scalar.location(), fmt::format("this must be a whole number, not {}", to_string(value)));
  return *whole;
}

double Scope::real(const Yaml& scalar, NodeId current) const {
  const Number value = number(scalar, current);
  if (value.complex || !std::isfinite(value.value.real())) {
    reject_at(scalar.location(), fmt::format("this must be a finite real number, not {}", to_string(value)));
  }
  return value.value.real();
}

Formula Scope::parse(std::string_view text) const {
  return parse_formula(text, params_, [&](const std::string& name) { return has(name); });
}

NodeId Scope::applied(const Formula& map, std::vector<NodeId> arguments, NodeId current) const {
  for (const Formula& argument : map.arguments) arguments.push_back(array(argument, current));
  const NodeId result = signal_map(builder_, map.op, arguments);
  const auto rounds = [&](NodeId x) { return rounds_in_single(builder_.graph(), x); };
  if (!is_double(builder_[result].dtype) && std::ranges::any_of(arguments, rounds)) {
    builder_.warn(rounding_warning("put 'convert: float64' first"));
  }
  return result;
}

NodeId Scope::array(const Formula& formula, NodeId current) const {
  switch (formula.kind) {
    case Kind::number:
      return formula.number.complex ? builder_.scalar(formula.number.value)
                                    : builder_.scalar(formula.number.value.real());
    case Kind::value:
      return usable(formula, current);
    case Kind::index:
      return builder_.index(usable(formula, current), axis_argument(formula));
    case Kind::coord:
      return builder_.coord(usable(formula, current), axis_argument(formula));
    case Kind::size:
      return builder_.length(length(formula, axis_argument(formula), current));
    case Kind::next_fast_len: {
      const auto value =
          evaluate(formula, [&](const Formula& size, int axis) { return length(size, axis, current).value(); });
      if (!value) throw FormulaError(formula.offset, "next_fast_len needs a number, not an array");
      return builder_.scalar(value->value.real());
    }
    case Kind::map:
      return applied(formula, {}, current);
    case Kind::chain:
      break;
  }
  NodeId result = array(formula.arguments.front(), current);
  for (std::size_t i = 1; i < formula.arguments.size(); ++i) result = applied(formula.arguments[i], {result}, current);
  return result;
}

}  // namespace wavefuse::core
