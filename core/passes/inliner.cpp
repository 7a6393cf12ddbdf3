#include "passes/inliner.hpp"

#include <stdexcept>

namespace wavefuse::core {

ValueId Inliner::element(NodeId id, const Indices& at) {
  if (const auto done = done_.find({id, at}); done != done_.end()) return done->second;
  const Node& node = graph_[id];
  std::optional<Instruction> outside = source_(id, at);
  if (!outside && node.stage >= 0) stages_.insert(node.stage);
  return done_[{id, at}] = outside ? builder_.add(std::move(*outside)) : compute(node, at);
}

ValueId Inliner::broadcast_element(NodeId id, const Indices& at) {
  const Shape& shape = graph_[id].shape;
  Indices own(at.end() - std::ssize(shape), at.end());
  for (std::size_t i = 0; i < own.size(); i++) {
    if (shape[i] == 1) own[i] = 0;
  }
  return element(id, own);
}

ValueId Inliner::zero(const Node& node) {
  const DType dtype = is_integer(node.dtype) ? DType::float32 : node.dtype;
  const ValueId value = builder_.add({code::Scalar{0.0}, dtype, node.stage});
  return dtype == node.dtype ? value : builder_.add({code::Apply{ScalarOp::cast, {value}}, node.dtype, node.stage});
}

// The node's arguments from `part` on, laid end to end from `start`, with zeros around them.
// Each is read at a clamped index, so that it can be computed before it is known to be needed.
ValueId Inliner::joined(const Node& node, int axis, const Indices& at, std::size_t part, std::int64_t start) {
  if (part == node.args.size()) return zero(node);
  const std::int64_t length = graph_[node.args[part]].shape[axis].value();
  const Index local = at[axis] - start;
  const bool is_last_choice = node.as<op::Concat>() != nullptr && part + 1 == node.args.size();
  const std::optional<bool> inside = is_last_choice ? true : lies_within(local, length);
  if (inside == false) return joined(node, axis, at, part + 1, start + length);

  Indices own = at;
  own[axis] = clamp(local, 0, length - 1);
  const ValueId value = element(node.args[part], own);
  if (inside) return value;
  const ValueId other = joined(node, axis, at, part + 1, start + length);
  return builder_.add({code::Select{local, length, value, other}, node.dtype, node.stage});
}

ValueId Inliner::compute(const Node& node, const Indices& at) {
  const auto add = [&](auto code) { return builder_.add({std::move(code), node.dtype, node.stage}); };
  const auto source_sizes = [&] { return sizes_of(graph_[node.args[0]].shape); };
  const auto moved = [&](int axis, const Index& index) {
    Indices own = at;
    own[axis] = index;
    return own;
  };
  const auto source_at = [&](const Indices& own) { return element(node.args[0], own); };
  return std::visit(
      Overloaded{
          [&](const op::Scalar& scalar) { return add(code::Scalar{scalar.value}); },
          [&](const op::Iota& iota) { return add(code::Position{at[0] + iota.start.value()}); },
          [&](const op::Twiddle& twiddle) {
            return add(code::Twiddle{at[0], at[1], twiddle.n});
          },
          [&](const op::Map& map) {
            code::Apply apply{map.op, {}};
            for (const NodeId arg : node.args) apply.args.push_back(broadcast_element(arg, at));
            return add(std::move(apply));
          },
          [&](const op::Materialize&) { return source_at(at); },
          [&](const op::Broadcast&) { return broadcast_element(node.args[0], at); },
          [&](const op::Reshape&) { return source_at(reshape_indices(at, sizes_of(node.shape), source_sizes())); },
          [&](const op::Transpose& transpose) {
            Indices own(at.size());
            for (std::size_t i = 0; i < at.size(); i++) own[transpose.order[i]] = at[i];
            return source_at(own);
          },
          [&](const op::Slice& slice) {
            return source_at(moved(slice.axis, at[slice.axis] * slice.step + slice.start.value()));
          },
          [&](const op::Roll& roll) {
            return source_at(moved(roll.axis, (at[roll.axis] - roll.shift) % node.shape[roll.axis].value()));
          },
          [&](const op::Frame& frame) {
            Indices own = moved(frame.axis, at[frame.axis] * frame.hop + at[frame.axis + 1]);
            own.erase(own.begin() + frame.axis + 1);
            return source_at(own);
          },
          [&](const op::Pad& pad) { return joined(node, pad.axis, at, 0, pad.before.value()); },
          [&](const op::Concat& concat) { return joined(node, concat.axis, at, 0, 0); },
          [&](const op::Gather& gather) {
            const auto first = at.begin() + gather.axis;
            const auto last = first + graph_[node.args[1]].rank();
            Indices own(at.begin(), first);
            own.push_back(Index::value_of(element(node.args[1], Indices(first, last)), source_sizes()[gather.axis]));
            own.insert(own.end(), last, at.end());
            return source_at(own);
          },
          [](const auto&) -> ValueId { throw std::logic_error("a node that needs a buffer has none"); }},
      node.op);
}

}  // namespace wavefuse::core
