// Gradients, as more nodes of the same graph, so that they fuse like any others.
//
// That of a complex value is dL/d(real) + i dL/d(imag), as in PyTorch. A linear operation thus applies its adjoint.
#pragma once

#include <map>

#include "ir/expression.hpp"

namespace wavefuse::core {

// A gradient for each of some nodes, of that node's dtype and shape.
using Gradients = std::map<NodeId, NodeId>;

// From the gradients of some values, gives that of each of `sources`. Rejects an operation on the way that has none.
std::vector<NodeId> pull_back(Builder& builder, const std::vector<std::pair<NodeId, NodeId>>& given,
                              const std::vector<NodeId>& sources);

// What an operation's `gradient` works on.
class Backward {
 public:
  Backward(Builder& builder, NodeId id, const std::function<bool(NodeId)>& varies, Gradients& found,
           const std::map<int, NodeId>& of_results)
      : builder(builder), node(builder[id]), id(id), varies_(varies), found_(found), of_results_(of_results) {}

  // The gradient of the node, or of one of its several results. It is zeros for one that has none.
  Expression gradient(int result = 0) const;
  bool has_gradient(int result) const { return of_results_.contains(result); }
  Expression arg(std::size_t position) const { return {builder, node.args.at(position)}; }
  Shape arg_shape(std::size_t position) const { return builder[node.args.at(position)].shape; }

  // Whether an argument depends on one of the sources. If there is only one, it does.
  bool wants(std::size_t position) const { return varies_(node.args.at(position)); }
  // Adds to an argument's gradient. This undoes broadcasting, and any change of dtype.
  void give(std::size_t position, NodeId gradient);
  void give(std::size_t position, Expression gradient) { give(position, gradient.id); }
  // `what` is a noun, such as "a sort".
  [[noreturn]] void has_none(std::string_view what) const;

  // The adjoints of views, for the rules to share.
  NodeId reversed(NodeId x, int axis) const;
  // With `step - 1` zeros between neighbours.
  NodeId spread(NodeId x, int axis, std::int64_t step) const;
  // The indices from `start`, with zeros for those that x lacks.
  NodeId cropped(NodeId x, int axis, std::int64_t start, std::int64_t count) const;

  Builder& builder;
  const Node node;
  const NodeId id;

 private:
  const std::function<bool(NodeId)>& varies_;
  Gradients& found_;
  const std::map<int, NodeId>& of_results_;
};

// The rules that are too long for a header.
void pull_through_function(Backward& back, ScalarOp op);
void pull_through_loop(Backward& back);

}  // namespace wavefuse::core
