// The gradient of a loop is two loops. One keeps what each round started with, and the other goes back through them.
#include "ir/gradients/backward.hpp"
#include "ir/regions/loop.hpp"

namespace wavefuse::core {
namespace {

// The arguments that are wanted, and the carried values that some round makes of those.
std::vector<int> varying_arguments(const Backward& back, const Graph& body, int carried) {
  std::vector<int> positions;
  while (true) {
    std::vector<NodeId> inputs(positions.size());
    std::ranges::transform(positions, inputs.begin(), [&](int position) { return body.inputs[position]; });
    const Dependence varies(body, inputs);
    positions.clear();
    for (int i = 0; i < std::ssize(body.inputs); i++) {
      const bool follows = i < carried && varies(body.outputs[i]) && !is_integer(body[body.outputs[i]].dtype);
      if (back.wants(i) || follows) positions.push_back(i);
    }
    if (positions.size() == inputs.size()) return positions;
  }
}

// For each carried value, what it is at the start of each round.
std::vector<NodeId> starts_of_rounds(Builder& builder, const Node& loop, const op::Repeat& op) {
  const std::vector<NodeId> first(loop.args.begin(), loop.args.begin() + op.carried);
  const Region keeping = region_of(builder, first, [&](const std::vector<NodeId>& carried) {
    std::vector<NodeId> inputs = loop.args;
    std::ranges::copy(carried, inputs.begin());
    std::vector<NodeId> outputs = builder.insert(*loop.regions[0], inputs);
    outputs.resize(carried.size());
    outputs.insert(outputs.end(), carried.begin(), carried.end());
    return outputs;
  });
  const std::vector<NodeId> results = add_repeat(builder, {op.times, op.carried}, keeping, first);
  return {results.begin() + op.carried, results.end()};
}

}  // namespace

void pull_through_loop(Backward& back) {
  Builder& builder = back.builder;
  const Node& loop = back.node;
  const op::Repeat& op = *loop.as<op::Repeat>();
  const Graph& body = *loop.regions[0];
  if (op.stop >= 0) back.has_none("a loop that 'until' ends");
  if (op.times == 0) {
    for (int i = 0; i < op.carried; i++) back.give(i, back.gradient(i));
    return;
  }
  const std::vector<int> varying = varying_arguments(back, body, op.carried);
  const std::vector<NodeId> starts = starts_of_rounds(builder, loop, op);

  // It carries a gradient for each varying argument, and then the number of the round.
  std::vector<NodeId> first;
  for (const int i : varying) {
    first.push_back(i < op.carried ? back.gradient(i).id
                                   : builder.zeros(builder[loop.args[i]].dtype, back.arg_shape(i)));
  }
  first.push_back(builder.cast(builder.length(op.times - 1), DType::float64));
  const Region backwards = region_of(builder, first, [&](const std::vector<NodeId>& carried) {
    const Expression round{builder, carried.back()};
    std::vector<NodeId> inputs = loop.args;
    for (int i = 0; i < op.carried; i++) inputs[i] = builder.gather(starts[i], round.id, 0);
    std::vector<NodeId> sources;
    // Each is a node of its own, so that the way back ends there.
    for (const int i : varying) sources.push_back(inputs[i] = builder.reshape(inputs[i], back.arg_shape(i)));
    const std::vector<NodeId> outputs = builder.insert(body, inputs);

    std::vector<std::pair<NodeId, NodeId>> given;
    for (std::size_t k = 0; k < varying.size() && varying[k] < op.carried; k++) {
      given.emplace_back(outputs[varying[k]], carried[k]);
    }
    for (int i = op.carried; i < std::ssize(outputs); i++) {
      if (back.has_gradient(i)) given.emplace_back(outputs[i], builder.gather(back.gradient(i).id, round.id, 0));
    }
    std::vector<NodeId> next = pull_back(builder, given, sources);
    for (std::size_t k = 0; k < varying.size(); k++) {
      if (varying[k] >= op.carried) next[k] = builder.map(WF_MAP_ADD, {carried[k], next[k]});
    }
    next.push_back((round - 1).id);
    return next;
  });
  const std::vector<NodeId> last = add_repeat(builder, {op.times, static_cast<int>(first.size())}, backwards, first);
  for (std::size_t k = 0; k < varying.size(); k++) back.give(varying[k], last[k]);
}

}  // namespace wavefuse::core
