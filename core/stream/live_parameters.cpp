#include "stream/live_parameters.hpp"

#include <fmt/core.h>

#include <cmath>

#include "stream/retune.hpp"

namespace wavefuse::core {
namespace {

std::optional<double> real_value(const Scope& scope, const Yaml& value) {
  try {
    return value.is(Yaml::Kind::scalar) ? std::optional(scope.real(value, no_value)) : std::nullopt;
  } catch (const Error&) {  // a word, a complex number, or a formula that asks for a size
    return std::nullopt;
  }
}

std::vector<double> other_values(const LiveParameter& parameter, double value) {
  std::vector<double> values{2 * value, value / 2, value + 1, value - 1};
  if (parameter.range) {
    const auto [low, high] = *parameter.range;
    values.insert(values.end(), {low, high});
    std::erase_if(values, [low = low, high = high](double each) { return each < low || each > high; });
  }
  std::erase(values, value);
  return values;
}

// A run of known length is only described, since it may be cut in any way or none.
JobSchedule trial_schedule(const Job& job, const RunOptions& options, const Target& target) {
  constexpr std::int64_t ample = std::int64_t{1} << 60;
  if (!job.has_open_length()) return {job.describe({.sinks = false})};
  return schedule_job(job, job.describe({.keep = options.keep_outputs}), options, {target, ample, ample});
}

}  // namespace

std::vector<LiveParameter> live_parameters(const Config& config) {
  Graph graph;
  Builder builder(graph);
  const Scope scope(builder, config.params);
  std::vector<LiveParameter> parameters;
  for (const auto& [name, range] : config.live) {
    LiveParameter& parameter = parameters.emplace_back(
        LiveParameter{name.text, name.location(), real_value(scope, config.params.at(name.text))});
    if (!range) continue;
    const double low = scope.real(range.items[0], no_value);
    const double high = scope.real(range.items[1], no_value);
    if (!(low < high) || !std::isfinite(high - low)) reject_at(range.location(), "a range is [least, greatest]");
    if (!parameter.value || !(*parameter.value >= low && *parameter.value <= high)) {
      reject_at(range.location(), fmt::format("'{}' must be a number from {} to {}", name.text, low, high));
    }
    parameter.range.emplace(low, high);
  }
  return parameters;
}

void check_listed(const Config& config, const Overrides& changes) {
  std::vector<std::string> names;
  for (const LiveEntry& entry : config.live) names.push_back(entry.name.text);
  for (const auto& [name, value] : changes) {
    if (contains(names, name)) continue;
    reject(fmt::format("'{}' is not a live parameter", name),
           config.params.contains(name) || names.empty() ? "list it under 'live' in the config" : suggest(name, names));
  }
}

void check_live(const Job& job, const RunOptions& options, const Target& target) {
  const std::vector<LiveParameter> parameters = live_parameters(job.recipe().config);
  if (parameters.empty()) return;
  const JobSchedule given = trial_schedule(job, options, target);
  for (const LiveParameter& parameter : parameters) {
    if (!parameter.value) continue;
    const auto refuse = [&](const std::string& reason) {
      reject_at(parameter.location, fmt::format("'{}' cannot be live, since {}", parameter.name, reason),
                "take it out of 'live'");
    };
    std::string fault;
    bool works = false;
    for (const double value : other_values(parameter, *parameter.value)) {
      std::optional<Mismatch> mismatch;
      try {
        const Job other = job.with_params({{parameter.name, fmt::format("{}", value)}}, [](const auto&...) {});
        mismatch = find_mismatch(given, trial_schedule(other, options, target));
        works = true;
      } catch (const Error& error) {
        fault = error.what();
      }
      if (mismatch) refuse("it would change " + mismatch->effect);
    }
    if (!works) refuse("no other value that was tried works: " + fault);
  }
}

}  // namespace wavefuse::core
