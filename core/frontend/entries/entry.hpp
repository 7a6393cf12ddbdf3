// Building one entry of a list of stages. Each kind of entry has a file.
#pragma once

#include "frontend/config/config.hpp"
#include "frontend/config/diagnostics.hpp"
#include "frontend/registry/oscillators.hpp"
#include "frontend/registry/registry.hpp"
#include "frontend/registry/scope.hpp"

namespace wavefuse::core {

// What all of a config's entries share.
struct EntryContext {
  const Config& config;
  const Registry& registry;
  Graph& graph;
  const Warn& warn;
  Oscillators& oscillators;
  std::vector<const Definition*> expanding;  // the defined stages that are being written out, outermost first
  std::size_t built = 0;
};

// An entry, with the values around it.
struct EntryCall {
  EntryContext& context;
  Scope& scope;
  const StageEntry& entry;
  NodeId previous;

  // What `in` names, or else the result above. Any may be failed_value.
  std::vector<NodeId> inputs() const;
  int result_count() const { return std::max<int>(static_cast<int>(entry.as.size()), 1); }
  // For one of `own_stages`. Rejects other parameters, more inputs than one, and a main parameter.
  void check_own_keys() const;
  // Rejects more names in `as` than there are results.
  void expect_results(std::size_t count) const;
  // Rejects one that is missing.
  const Yaml& required(const std::string& key, std::string_view example) const;
};

// Each gives at least the results that `as` names, and one. It throws AlreadyReported if an input has failed.
std::vector<NodeId> build_plugin_stage(const EntryCall& call);
std::vector<NodeId> build_defined_stage(const EntryCall& call, const Definition& definition);
std::vector<NodeId> build_repeat(const EntryCall& call);
std::vector<NodeId> build_recur(const EntryCall& call);

// Builds an entry of any kind, names its results, and gives the first. Faults go to `errors`.
NodeId build_entry(const EntryCall& call, ErrorCollector& errors);
// The same for a list within an entry. It gives the last result, and throws the first fault.
NodeId build_entries(EntryContext& context, Scope& scope, const Yaml& stages, NodeId previous);

NodeId find_value(const Scope& scope, const Yaml& name, NodeId previous);
// A formula's value, or failed_value.
NodeId formula_value(const Scope& scope, const Yaml& formula, NodeId previous);

}  // namespace wavefuse::core
