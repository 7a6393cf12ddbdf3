#include <fmt/core.h>

#include "frontend/config/reading.hpp"
#include "frontend/entries/entry.hpp"
#include "ir/regions/recurrence.hpp"

namespace wavefuse::core {
namespace {

struct Assignment {
  std::string name;
  Yaml formula;
};

Assignment read_assignment(const Yaml& line) {
  const std::string& text = line.text;
  const auto name_end = std::ranges::find_if_not(text, is_name_character);
  const std::size_t sign = text.find_first_not_of(' ', name_end - text.begin());
  Assignment assignment{{text.begin(), name_end}, line};
  if (sign == std::string::npos || text[sign] != '=' || text[sign + 1] == '=' || assignment.name.empty() ||
      std::isdigit(static_cast<unsigned char>(text[0])) != 0 || assignment.name == "_") {
    reject_at(line.location(), fmt::format("'{}' is not of the form 'name = formula'", text),
              "inside [], quote a line that has commas");
  }
  assignment.formula.text.erase(0, sign + 1);
  assignment.formula.column += static_cast<int>(sign) + 1;
  return assignment;
}

}  // namespace

std::vector<NodeId> build_recur(const EntryCall& call) {
  call.check_own_keys();
  const Yaml& keys = call.entry.parameters;
  const Yaml& states = expect(call.required("state", "{gain: 1}"), Yaml::Kind::map, "'state'", "state: {gain: 1}");
  std::vector<Assignment> lines;
  for (const Yaml& line :
       scalar_list(call.required("step", "[total = total + _]"), "each line of 'step'", "y = _ * gain")) {
    lines.push_back(read_assignment(line));
  }
  if (lines.empty() || states.keys.empty()) reject("'recur' needs a name in 'state' and a line in 'step'");
  std::vector<Yaml> wanted = scalar_list(keys["result"], "each name in 'result'", "result: y");
  if (wanted.empty()) (wanted.emplace_back(lines.back().formula)).text = lines.back().name;
  call.expect_results(wanted.size());
  if (keys["when"]) wanted.push_back(keys["when"]);

  const NodeId input = call.inputs().front();
  Recurrence recurrence{-1, {{input}}};
  if (keys["axis"])
    recurrence.axis =
        static_cast<int>(std::clamp<std::int64_t>(call.scope.integer(keys["axis"], input), INT32_MIN, INT32_MAX));
  bool failed = input == failed_value;
  for (std::size_t i = 0; i < states.keys.size(); i++) {
    check_name(states.keys[i]);
    if (!states.items[i])
      reject_at(states.keys[i].location(), fmt::format("'{}' needs a first value", states.keys[i].text));
    recurrence.first.push_back({formula_value(call.scope, states.items[i], input)});
    failed = failed || recurrence.first.back().value == failed_value;
  }
  recurrence.step = [&](const std::vector<NodeId>& /*samples*/, const std::vector<NodeId>& given) {
    Scope scope = call.scope;
    for (std::size_t i = 0; i < given.size(); i++) scope.replace(states.keys[i].text, given[i]);
    for (const auto& [name, formula] : lines) scope.replace(name, formula_value(scope, formula, input));
    RecurrenceStep step;
    for (const Yaml& value : wanted) step.results.push_back(formula_value(scope, value, input));
    // A number too small for the results' precision still holds.
    if (NodeId& test = step.results.back(); keys["when"] && test != failed_value) {
      test = scope.builder().map(WF_MAP_NOT_EQUAL, {test, scope.builder().scalar(0.0)});
    }
    for (const Yaml& name : states.keys) step.next.push_back(scope.find(name.text, input));
    if (failed || contains(step.results, failed_value) || contains(step.next, failed_value)) throw AlreadyReported();
    return step;
  };
  if (failed) recurrence.step({}, std::vector(states.keys.size(), failed_value));
  Builder& builder = call.scope.builder();
  std::vector<NodeId> results = build_recurrence(builder, std::move(recurrence));
  if (!keys["when"]) return results;
  const NodeId keep = results.back();
  results.pop_back();
  if (builder[keep].rank() != 1) {
    reject_at(keys["when"].location(),
              fmt::format("'when' needs one row, but the results are {}", describe(builder[keep])),
              "rows would come out with different lengths: take one with 'slice'");
  }
  for (NodeId& result : results) result = builder.compact(result, keep);
  return results;
}

}  // namespace wavefuse::core
