// The named values of a graph that is being built, and formulas over them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "frontend/config/formula.hpp"
#include "ir/builder.hpp"

namespace wavefuse::core {

// Stands for a value that could not be built. Whatever reads it throws AlreadyReported.
inline constexpr NodeId failed_value = -1;
inline constexpr NodeId no_value = -2;
struct AlreadyReported {};

class Scope {
 public:
  Scope(Builder& builder, const Params& params) : builder_(builder), params_(params) {}

  Builder& builder() const { return builder_; }
  const Params& params() const { return params_; }
  // Rejects a name that is taken.
  void define(const std::string& name, NodeId value);
  // A name that `define` may set again.
  void define_variable(const std::string& name, NodeId value);
  // Sets a name, whether or not it is taken.
  void replace(const std::string& name, NodeId value);
  // A copy for a loop's body, in which `iteration` is the round unless a value has that name.
  Scope for_round(NodeId iteration) const;
  bool has(const std::string& name) const { return values_.contains(name) || is_iteration(name); }
  // "_" gives `current`. May give failed_value.
  NodeId find(const std::string& name, NodeId current) const;
  // Empty if it has none.
  const std::string& name_of(NodeId value) const;

  // A formula that must come out as one number. It may ask for sizes.
  Number number(const Yaml& scalar, NodeId current) const;
  std::int64_t integer(const Yaml& scalar, NodeId current) const;
  double real(const Yaml& scalar, NodeId current) const;
  // A formula over arrays, in which a value's name comes before a constant's.
  Formula parse(std::string_view text) const;
  // Its value, which is weak if it reads no array.
  NodeId array(const Formula& formula, NodeId current) const;
  NodeId array(std::string_view text, NodeId current) const { return array(parse(text), current); }

 private:
  bool is_iteration(const std::string& name) const { return iteration_ != no_value && name == "iteration"; }
  NodeId usable(const Formula& formula, NodeId current) const;
  Extent length(const Formula& size, int axis, NodeId current) const;
  NodeId applied(const Formula& map, std::vector<NodeId> arguments, NodeId current) const;

  Builder& builder_;
  const Params& params_;
  std::map<std::string, NodeId> values_;
  std::map<NodeId, std::string> names_;
  std::set<std::string> variables_;
  NodeId iteration_ = no_value;
};

}  // namespace wavefuse::core
