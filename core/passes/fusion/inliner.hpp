#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "plan/program_builder.hpp"

namespace wavefuse::core {

// Turns maps and views into one program: views become index arithmetic.
class Inliner {
 public:
  // Gives the instruction for a node that is not computed in line, or nothing for one that is.
  using Source = std::function<std::optional<Instruction>(NodeId, const Indices&)>;

  Inliner(const Graph& graph, Source source, std::set<StageId>& stages)
      : graph_(graph), source_(std::move(source)), stages_(stages) {}

  ValueId element(NodeId id, const Indices& at);
  const Program& program() const { return builder_.program(); }

 private:
  class Writer;

  const Graph& graph_;
  Source source_;
  std::set<StageId>& stages_;
  ProgramBuilder builder_;
  std::map<std::pair<NodeId, Indices>, ValueId> done_;
};

}  // namespace wavefuse::core
