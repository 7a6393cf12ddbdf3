#include "graph/graph.hpp"

#include <algorithm>

namespace wavefuse::core {

std::string describe(const Node& node) { return std::string(name_of(node.dtype)) + to_string(node.shape); }

Graph bind_length(Graph graph, std::int64_t length) {
  const auto bind = [&](Extent& extent) { extent = extent.value_at(length); };
  // A count of frames, say, comes out negative when the input is shorter than one.
  const auto bind_shape = [&](Shape& shape) {
    for (Extent& extent : shape) extent = std::max<std::int64_t>(extent.value_at(length), 0);
  };
  for (Node& node : graph.nodes) {
    bind_shape(node.shape);
    if (const auto* open = node.as<op::Length>()) {
      node.op = op::Scalar{static_cast<double>(open->value.value_at(length))};
    }
    std::visit(Overloaded{[&](op::Iota& iota) { bind(iota.start); }, [&](op::Slice& slice) { bind(slice.start); },
                          [&](op::Pad& pad) { bind(pad.before); },
                          [&](op::Custom& custom) {
                            for (auto& output : custom.outputs) bind_shape(output.second);
                          },
                          [](auto&) {}},
               node.op);
  }
  return graph;
}

}  // namespace wavefuse::core
