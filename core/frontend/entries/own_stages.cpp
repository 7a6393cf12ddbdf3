#include "frontend/entries/own_stages.hpp"

#include <algorithm>

namespace wavefuse::core {

const std::vector<OwnStage>& own_stages() {
  static const std::vector<OwnStage> stages{
      {"recur",
       "Run formulas for each sample in turn, with state, for each row on its own.",
       {{"state", "a mapping", {}, "Each state's name, and its first value."},
        {"step", "a list", {}, "Lines of the form `name = formula`, in which `_` is the present sample."},
        {"result", "a name or a list", "", "The default is the last name that is set."},
        {"axis", "a whole number", "-1", "The axis to run along."},
        {"when", "a formula", "", "Keeps a result only where this holds. The input must be 1-D."}}},
      {"repeat",
       "Run stages again and again, each round on the last round's results.",
       {{"times", "a whole number", {}, "The rounds. With `until` it is their limit."},
        {"stages", "a list", {}, "One round, in which `iteration` counts from 0."},
        {"carry", "a mapping", "", "Names that `as` may set again, and their first values. The default carries `_`."},
        {"until", "a formula", "", "One number. The loop ends after a round in which it is not zero."},
        {"count", "a name", "", "For the number of rounds that ran."},
        {"keep", "a mapping", "", "Names for the values that the rounds leave, stacked on a new first axis."},
        {"every", "a whole number", "1", "The rounds from one that is kept to the next."}}}};
  return stages;
}

const OwnStage* own_stage(std::string_view name) {
  const auto found = std::ranges::find(own_stages(), name, &OwnStage::name);
  return found == own_stages().end() ? nullptr : &*found;
}

void reject_unknown_stage(std::string_view name, const Config& config, const Registry& registry) {
  std::vector<std::string> names;
  for (const OwnStage& stage : own_stages()) names.push_back(stage.name);
  for (const auto& each : config.definitions) names.push_back(each.first);
  registry.reject_unknown_stage(name, std::move(names));
}

}  // namespace wavefuse::core
