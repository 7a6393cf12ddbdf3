// The named values of a graph that is being built, and formulas over them.
#pragma once

#include <map>
#include <string>

#include "config/formula.hpp"
#include "graph/builder.hpp"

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
  bool has(const std::string& name) const { return values_.contains(name); }
  // "_" gives `current`. May give failed_value.
  NodeId find(const std::string& name, NodeId current) const;
  // Empty if it has none.
  const std::string& name_of(NodeId value) const;

  // A formula that must come out as one number. It may ask for sizes.
  Number number(const Yaml& scalar, NodeId current) const;
  std::int64_t integer(const Yaml& scalar, NodeId current) const;
  double real(const Yaml& scalar, NodeId current) const;
  // A formula over arrays. It is weak if it reads none.
  NodeId array(std::string_view text, NodeId current) const;

 private:
  NodeId usable(const Formula& formula, NodeId current) const;
  Extent length(const Formula& size, int axis, NodeId current) const;
  NodeId build(const Formula& formula, NodeId current) const;

  Builder& builder_;
  const Params& params_;
  std::map<std::string, NodeId> values_;
  std::map<NodeId, std::string> names_;
};

}  // namespace wavefuse::core
