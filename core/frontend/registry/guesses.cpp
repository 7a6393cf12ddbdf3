#include "frontend/registry/guesses.hpp"

#include <fmt/core.h>

#include <span>

namespace wavefuse::core {
namespace {

// The last of the longest, where an open length is longer than any other.
int longest_axis(const Shape& shape) {
  const auto length = [&](int axis) { return shape[axis].known() ? shape[axis].value() : INT64_MAX; };
  int longest = 0;
  for (int axis = 1; axis < std::ssize(shape); ++axis) {
    if (length(axis) >= length(longest)) longest = axis;
  }
  return longest;
}

bool all_have_length_1(std::span<const wf_value> axes, const Node& input) {
  return !axes.empty() && std::all_of(axes.begin(), axes.end(), [&](const wf_value& axis) {
    const std::int64_t index = axis.integer < 0 ? axis.integer + input.rank() : axis.integer;
    return axis.kind == WF_VALUE_INTEGER && index >= 0 && index < input.rank() && input.shape[index] == 1;
  });
}

template <class Test>
const Formula* first_part(const Formula& formula, const Test& test) {
  if (test(formula)) return &formula;
  for (const Formula& argument : formula.arguments) {
    if (const Formula* found = first_part(argument, test)) return found;
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> idle_axis(const StageInfo& stage, const Arguments& arguments, const Node& input,
                                     const Node& result, bool computes) {
  for (std::size_t i = 0; i < stage.params.size(); ++i) {
    const std::string_view name = stage.params[i].name;
    const wf_value& value = arguments.values()[i];
    if (name != "axis" && name != "axes") continue;
    if (name == "axis" && arguments.source_of("axes") != nullptr) continue;
    const bool listed = value.kind == WF_VALUE_LIST;
    if (!all_have_length_1(listed ? std::span(value.items, value.count) : std::span(&value, 1), input)) continue;
    if (!computes && (arguments.source_of(name) != nullptr || result.rank() < input.rank())) continue;
    const int longest = longest_axis(input.shape);
    if (input.shape[longest] == 0 || input.shape[longest] == 1) continue;
    return fmt::format("'{}' works along {} {}, of length 1, while axis {} is longer: for that one, write '{}: {}'",
                       stage.table.name, name, to_string(value), longest, name,
                       listed ? fmt::format("[{}]", longest) : fmt::format("{}", longest));
  }
  return std::nullopt;
}

std::optional<std::string> unread_subject(const Formula& formula, const Scope& scope, NodeId input) {
  using Kind = Formula::Kind;
  const Formula* asking = first_part(formula, [](const Formula& part) {
    return (part.kind == Kind::index || part.kind == Kind::coord) && part.name_implied;
  });
  const Formula* read = first_part(formula, [](const Formula& part) { return part.kind == Kind::value; });
  const auto is_input = [&](const Formula& part) {
    return part.kind == Kind::value && scope.find(part.name, input) == input;
  };
  if (asking == nullptr || read == nullptr || first_part(formula, is_input) != nullptr) return std::nullopt;
  return fmt::format(
      "{0}({1}) refers to the stage's input, which the formula does not read: write {0}({2}, {1}) or 'in: {2}' "
      "for '{2}', or {0}(_, {1}) for the input",
      asking->kind == Kind::index ? "index" : "coord", axis_argument(*asking), read->name);
}

}  // namespace wavefuse::core
