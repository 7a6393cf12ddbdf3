// The values of a stage's parameters, checked against its declarations.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "frontend/config/config.hpp"
#include "frontend/registry/plugin.hpp"
#include "frontend/registry/scope.hpp"

namespace wavefuse::core {

// Text is borrowed from the entry or the caller's arguments, which must outlive this.
class Arguments {
 public:
  // From a config. `input` is what `size(axis)` asks about.
  Arguments(const StageInfo& stage, const StageEntry& entry, const Scope& scope, NodeId input);
  // From another stage.
  Arguments(const StageInfo& stage, const wf_argument* arguments, int count);
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() = default;

  // One for each parameter.
  const wf_value* values() const { return values_.data(); }
  // What the config said, or null: for a parameter by name, or for the one whose text this is.
  const Yaml* source_of(std::string_view name) const;
  const Yaml* source_of_text(std::string_view text) const;

 private:
  std::size_t index_of(std::string_view name) const;
  wf_value read(const wf_param& param, const Yaml& tree, const Scope& scope, NodeId input);
  wf_value checked(const wf_param& param, const wf_value& value);
  wf_value list_of(std::vector<wf_value> items);
  void fill_defaults();

  const StageInfo& stage_;
  std::vector<wf_value> values_;
  std::vector<const Yaml*> sources_;
  std::deque<std::vector<wf_value>> lists_;
};

std::vector<std::string> choices_of(const wf_param& param);
// As a config would write it.
std::string to_string(const wf_value& value);
// As in "a whole number".
std::string_view type_name(const wf_param& param);

}  // namespace wavefuse::core
