// A region is first described in the graph around it, on parameters, so that it can read whatever is there. What
// depends on the parameters is then copied out. The rest stays outside, and so is computed only once.
#pragma once

#include "ir/builder.hpp"

namespace wavefuse::core {

// A parameter with all that is known of `like`.
NodeId parameter_like(Builder& builder, NodeId like);

// Says of each node whether it depends on one of some parameters.
class Dependence {
 public:
  Dependence(const Graph& graph, const std::vector<NodeId>& parameters);
  bool operator()(NodeId id) const { return id >= first_ && depends_[id - first_]; }

 private:
  NodeId first_;
  std::vector<bool> depends_;
};

struct Region {
  std::shared_ptr<const Graph> body;  // its inputs are the parameters, and then `captured`
  std::vector<NodeId> captured;       // in the outer graph
};

Region extract_region(const Graph& graph, const std::vector<NodeId>& parameters, const std::vector<NodeId>& outputs);

}  // namespace wavefuse::core
