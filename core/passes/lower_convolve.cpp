#include "passes/lower_convolve.hpp"

#include <algorithm>

namespace wavefuse::core {

NodeId lower_convolve(Builder& builder, const Node& node, const DeviceLimits& /*limits*/) {
  const auto& convolve = *node.as<op::Convolve>();
  Axes axes = convolve.axes;
  std::sort(axes.rbegin(), axes.rend());
  NodeId signal = node.args[0];
  NodeId taps = node.args[1];
  Axes summed;
  for (const int axis : axes) {
    const std::int64_t length = builder[signal].shape[axis].value();
    const std::int64_t count = builder[taps].shape[axis].value();
    Shape shape = builder[signal].shape;
    signal = builder.pad(builder.frame(signal, axis, 1, 1), axis + 1, 0, convolve.up - 1);
    shape[axis] = length * convolve.up;
    signal = builder.slice(builder.reshape(signal, shape), axis, 0, (length - 1) * convolve.up + 1);
    signal = builder.frame(builder.pad(signal, axis, count - 1, count - 1), axis, count, convolve.down);
    taps = builder.frame(builder.slice(taps, axis, count - 1, count, -1), axis, count, 1);
    for (int& later : summed) later++;
    summed.push_back(axis + 1);
  }
  const NodeId products = builder.map(WF_MAP_MULTIPLY, {signal, taps});
  return builder.reshape(builder.reduce(products, ReduceOp::sum, summed), node.shape);
}

}  // namespace wavefuse::core
