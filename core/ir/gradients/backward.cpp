#include "ir/gradients/backward.hpp"

#include <fmt/core.h>

#include "ir/functions.hpp"
#include "ir/ops/result.hpp"
#include "ir/regions/extract.hpp"

namespace wavefuse::core {
namespace {

NodeId fitted_to(Builder& builder, NodeId value, NodeId gradient) {
  const Node like = builder[value];
  if (!is_complex(like.dtype)) gradient = builder.map(WF_MAP_REAL, {gradient});
  const Shape own = builder[gradient].shape;
  const int added = static_cast<int>(own.size()) - like.rank();
  Axes repeated;
  for (int axis = 0; axis < std::ssize(own); axis++) {
    if (own[axis] != 1 && (axis < added || like.shape[axis - added] == 1)) repeated.push_back(axis);
  }
  if (!repeated.empty()) gradient = builder.reduce(gradient, ReduceOp::sum, repeated);
  if (added > 0) {
    const Shape summed = builder[gradient].shape;
    gradient = builder.reshape(gradient, {summed.begin() + added, summed.end()});
  }
  gradient = builder.cast(gradient, like.dtype);
  return builder[gradient].shape == like.shape ? gradient : builder.broadcast(gradient, like.shape);
}

void add_gradient(Builder& builder, Gradients& found, NodeId value, NodeId gradient) {
  gradient = fitted_to(builder, value, gradient);
  const auto [entry, is_first] = found.emplace(value, gradient);
  if (!is_first) entry->second = builder.map(WF_MAP_ADD, {entry->second, gradient});
}

}  // namespace

std::vector<NodeId> pull_back(Builder& builder, const std::vector<std::pair<NodeId, NodeId>>& given,
                              const std::vector<NodeId>& sources) {
  const Dependence depends(builder.graph(), sources);
  const std::function<bool(NodeId)> varies = [&](NodeId id) { return depends(id) && !is_integer(builder[id].dtype); };
  Gradients found;
  for (const auto& [value, gradient] : given) {
    if (varies(value)) add_gradient(builder, found, value, gradient);
  }
  // A result comes after its producer, and an argument before its reader, so each is complete when its turn comes.
  std::map<NodeId, std::map<int, NodeId>> of_results;
  const StageId outer = builder.set_stage(-1);
  for (NodeId id = found.empty() ? -1 : found.rbegin()->first; id >= 0; id--) {
    if (contains(sources, id)) continue;
    if (const auto own = found.find(id); own != found.end()) {
      const auto* result = builder[id].as<op::Result>();
      const auto [entry, is_first] =
          of_results[producer_of(builder.graph(), id)].emplace(result != nullptr ? result->index : 0, own->second);
      if (!is_first) entry->second = builder.map(WF_MAP_ADD, {entry->second, own->second});
    }
    if (!of_results.contains(id)) continue;
    builder.set_stage(builder[id].stage);
    Backward back(builder, id, varies, found, of_results[id]);
    back.node.op->gradient(back);
  }
  builder.set_stage(outer);
  std::vector<NodeId> gradients;
  for (const NodeId id : sources) {
    const Node like = builder[id];
    gradients.push_back(found.contains(id) ? found[id] : builder.zeros(like.dtype, like.shape));
  }
  return gradients;
}

Expression Backward::gradient(int result) const {
  if (has_gradient(result)) return {builder, of_results_.at(result)};
  const auto& [dtype, shape] = node.results.at(result);
  return {builder, builder.zeros(dtype, shape)};
}

void Backward::give(std::size_t position, NodeId gradient) {
  if (wants(position)) add_gradient(builder, found_, node.args[position], gradient);
}

void Backward::has_none(std::string_view what) const {
  const StageLabel stage = node.stage < 0 ? StageLabel{"this pipeline"} : builder.graph().stages[node.stage];
  throw Error(Fault::input, fmt::format("'{}' has no gradient, since it holds {}", stage.name, what),
              "ask for no gradient of the inputs that it reads", stage.location);
}

NodeId Backward::reversed(NodeId x, int axis) const {
  const std::int64_t length = length_of(builder[x], axis);
  return length < 2 ? x : builder.slice(x, axis, length - 1, length, -1);
}

NodeId Backward::spread(NodeId x, int axis, std::int64_t step) const {
  Shape shape = builder[x].shape;
  const std::int64_t length = shape[axis].value();
  if (step == 1 || length < 2) return x;
  shape[axis] = length * step;
  const NodeId spaced = builder.reshape(builder.pad(builder.frame(x, axis, 1, 1), axis + 1, 0, step - 1), shape);
  return builder.slice(spaced, axis, 0, (length - 1) * step + 1);
}

NodeId Backward::cropped(NodeId x, int axis, std::int64_t start, std::int64_t count) const {
  const Node like = builder[x];
  const std::int64_t begin = std::max<std::int64_t>(start, 0);
  const std::int64_t end = std::min(start + count, length_of(like, axis));
  if (begin >= end) {
    Shape shape = like.shape;
    shape[axis] = count;
    return builder.zeros(like.dtype, shape);
  }
  if (end - begin < length_of(like, axis)) x = builder.slice(x, axis, begin, end - begin);
  return end - begin == count ? x : builder.pad(x, axis, begin - start, start + count - end);
}

void pull_through_function(Backward& back, ScalarOp op) {
  std::vector<Expression> args;
  for (const NodeId id : back.node.args) args.push_back({back.builder, id});
  for (std::size_t i = 0; i < args.size(); i++) {
    if (!back.wants(i)) continue;
    if (const auto found = argument_gradient(op, i, args, {back.builder, back.id}, back.gradient()))
      back.give(i, *found);
  }
}

}  // namespace wavefuse::core
