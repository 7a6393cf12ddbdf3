#include "frontend/registry/signal_map.hpp"

namespace wavefuse::core {
namespace {

// What axis `axis` of the result should say, if that is not what it says.
std::optional<Axis> remembered(const Builder& builder, int op, const std::vector<NodeId>& arguments, const Node& result,
                               int axis) {
  const Axis& merged = result.axes[axis];
  Axis info = merged;
  bool seen_complex = false;
  for (const NodeId id : arguments) {
    const Node& argument = builder[id];
    const int own = axis + argument.rank() - result.rank();
    if (own < 0 || argument.shape[own] != result.shape[axis]) continue;
    const Axis& other = argument.axes[own];
    if (info.frequency != 0) {
      inherit_spectrum(info, other);
    } else if (is_complex(argument.dtype) && !std::exchange(seen_complex, true)) {
      if (info.centre == 0) info.centre = other.centre;
      if (op == WF_MAP_ABS || op == WF_MAP_ABS2 || op == WF_MAP_ANGLE) info.centre = 0;
    }
  }
  if (info.centre == merged.centre && info.segment_length == merged.segment_length) return std::nullopt;
  return info;
}

}  // namespace

NodeId signal_map(Builder& builder, int op, const std::vector<NodeId>& arguments) {
  NodeId result = builder.map(op, arguments);
  for (int axis = 0; axis < builder[result].rank(); ++axis) {
    if (const auto info = remembered(builder, op, arguments, builder[result], axis)) {
      result = builder.with_axis(result, axis, *info);
    }
  }
  return result;
}

}  // namespace wavefuse::core
