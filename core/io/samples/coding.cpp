#include "io/samples/coding.hpp"

#include "ir/ops/map.hpp"

namespace wavefuse::core {

NodeId decoded(Builder& builder, NodeId carrier, Coding coding) {
  if (coding == Coding::plain) return carrier;
  const Expression x{builder, builder.cast(carrier, real_type(carrier_of(coding)))};
  if (coding == Coding::uint64) return (x < 0).where(x + 0x1p64, x).id;
  return builder.apply(op::Map{coding == Coding::float16 ? ScalarOp::from_float16 : ScalarOp::from_bfloat16}, {x.id});
}

NodeId encoded(Builder& builder, NodeId value, Coding coding) {
  if (coding == Coding::plain) return value;
  const op::Map to_bits{coding == Coding::float16 ? ScalarOp::to_float16 : ScalarOp::to_bfloat16};
  const NodeId bits = coding_for(builder[value]) == coding ? builder[value].args[0] : builder.apply(to_bits, {value});
  return builder.cast(bits, carrier_of(coding));
}

Coding coding_for(const Node& value) {
  const auto* map = value.as<op::Map>();
  if (map != nullptr && map->op == ScalarOp::from_float16) return Coding::float16;
  return map != nullptr && map->op == ScalarOp::from_bfloat16 ? Coding::bfloat16 : Coding::plain;
}

}  // namespace wavefuse::core
