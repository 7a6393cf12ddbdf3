#include <fmt/core.h>

#include "frontend/config/reading.hpp"
#include "frontend/entries/entry.hpp"
#include "ir/regions/loop.hpp"

namespace wavefuse::core {
namespace {

class RepeatEntry {
 public:
  explicit RepeatEntry(const EntryCall& call)
      : call_(call),
        keys_(call.entry.parameters),
        carry_(expect(keys_["carry"], Yaml::Kind::map, "'carry'", "carry: {u: field}")),
        keep_(expect(keys_["keep"], Yaml::Kind::map, "'keep'", "keep: {history: u}")),
        count_(scalar_at(keys_, "count", "rounds")) {}

  // Whatever goes wrong, its names are known afterwards, so that one fault is not reported as many.
  std::vector<NodeId> build() const {
    std::optional<LoopResults> results;
    try {
      results = run();
    } catch (...) {
      name_results(
          {std::vector(carry_.keys.size(), failed_value), std::vector(keep_.keys.size(), failed_value), failed_value});
      throw;
    }
    name_results(*results);
    return {results->last.front()};
  }

 private:
  std::int64_t at_least(const Yaml& number, std::int64_t least, NodeId input) const {
    const std::int64_t value = call_.scope.integer(number, input);
    if (value < least) reject_at(number.location(), fmt::format("this must be at least {}, not {}", least, value));
    return value;
  }

  LoopResults run() const {
    call_.check_own_keys();
    call_.expect_results(1);
    call_.required("stages", "[fft, ifft]");
    if (keys_["every"] && keep_.keys.empty()) reject_at(keys_["every"].location(), "'every' only goes with 'keep'");
    const NodeId input = call_.inputs().front();
    Loop loop{at_least(call_.required("times", "100"), 0, input)};
    if (keys_["every"]) loop.every = at_least(keys_["every"], 1, input);
    for (std::size_t i = 0; i < carry_.keys.size(); i++) {
      check_name(carry_.keys[i]);
      if (!carry_.items[i])
        reject_at(carry_.keys[i].location(), fmt::format("'{}' needs a first value", carry_.keys[i].text));
      loop.first.push_back(formula_value(call_.scope, carry_.items[i], input));
      loop.names.push_back(fmt::format("'{}'", carry_.keys[i].text));
    }
    if (carry_.keys.empty())
      std::tie(loop.first, loop.names) = std::pair(std::vector{input}, std::vector<std::string>{"the value"});
    loop.round = [&](const std::vector<NodeId>& carried, NodeId iteration) { return round(carried, iteration); };
    if (contains(loop.first, failed_value)) round(std::vector(loop.first.size(), failed_value), failed_value);
    return build_loop(call_.scope.builder(), std::move(loop));
  }

  LoopRound round(const std::vector<NodeId>& carried, NodeId iteration) const {
    Scope body = call_.scope.for_round(iteration);
    for (std::size_t i = 0; i < carry_.keys.size(); i++) body.define_variable(carry_.keys[i].text, carried[i]);
    const NodeId last = build_entries(call_.context, body, keys_["stages"], carried.front());
    LoopRound round;
    for (const Yaml& name : carry_.keys) round.next.push_back(body.find(name.text, last));
    if (carry_.keys.empty()) round.next = {last};
    for (const Yaml& value : keep_.items) round.kept.push_back(formula_value(body, value, last));
    if (const Yaml& until = keys_["until"]) round.until = formula_value(body, until, last);
    if (contains(carried, failed_value) || contains(round.next, failed_value) || contains(round.kept, failed_value) ||
        round.until == failed_value) {
      throw AlreadyReported();
    }
    if (round.until) at_location(keys_["until"].location(), [&] { check_until(body.builder()[*round.until]); });
    if (!carry_.keys.empty() && round.next == carried) {
      reject_at(keys_["stages"].location(), "no stage of this loop sets a carried name",
                fmt::format("put 'as: {}' on the stage that gives its next value", carry_.keys[0].text));
    }
    return round;
  }

  void name_results(const LoopResults& results) const {
    const auto define = [&](const Yaml& name, NodeId value) {
      check_name(name);
      at_location(name.location(), [&] { call_.scope.define(name.text, value); });
    };
    for (std::size_t i = 0; i < carry_.keys.size(); i++) call_.scope.replace(carry_.keys[i].text, results.last[i]);
    for (std::size_t i = 0; i < keep_.keys.size(); i++) define(keep_.keys[i], results.kept[i]);
    if (count_) define(count_, results.count);
  }

  const EntryCall& call_;
  const Yaml& keys_;
  const Yaml& carry_;
  const Yaml& keep_;
  const Yaml& count_;
};

}  // namespace

std::vector<NodeId> build_repeat(const EntryCall& call) { return RepeatEntry(call).build(); }

}  // namespace wavefuse::core
