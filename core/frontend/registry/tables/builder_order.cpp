// wf_builder_order over Builder.
#include "frontend/registry/tables/builder_order.hpp"

#include <numeric>

#include "frontend/registry/tables/crossing.hpp"
#include "ir/ops/median.hpp"
#include "ir/ops/sort.hpp"
#include "ir/ops/window_sum.hpp"

namespace wavefuse::core::crossing {
namespace {

NodeId real_operand(StageCall& call, wf_array x, std::string_view purpose) {
  call.context.computed = true;
  if (const Node& node = builder_of(call)[call.node(x)]; is_complex(node.dtype)) {
    reject(fmt::format("{} needs real values, not {}", purpose, describe(node)), "take abs(), real() or imag() first");
  }
  return x;
}

wf_array sorted(StageCall& call, wf_array array, std::int32_t axis) {
  Builder& builder = builder_of(call);
  NodeId x = real_operand(call, array, "sorting");
  const DType dtype = builder[x].dtype;
  Axes exchange(builder[x].rank());
  std::iota(exchange.begin(), exchange.end(), 0);
  axis = builder.axis_of(x, axis);
  std::swap(exchange[axis], exchange.back());
  // Every other integer is exact in the type that it computes in.
  if (dtype != DType::int64) x = builder.floating(x);
  x = builder.transpose(builder.apply(op::Sort{}, {builder.transpose(x, exchange)}), exchange);
  return is_integer(dtype) ? builder.cast(x, dtype) : x;
}

wf_array medians(StageCall& call, wf_array x, const std::int64_t* lengths, std::int32_t rank) {
  const auto box = list(call, lengths, rank);
  const NodeId values = builder_of(call).floating(real_operand(call, x, "a median"));
  return builder_of(call).apply(op::Median{{box.begin(), box.end()}}, {values});
}

wf_array window_sums(StageCall& call, wf_array x, std::int32_t axis, std::int64_t nearest, std::int64_t reach) {
  Builder& builder = builder_of(call);
  const NodeId values = builder.floating(real_operand(call, x, "a sliding sum"));
  return builder.apply(op::WindowSum{builder.axis_of(values, axis), nearest, reach}, {values});
}

}  // namespace

const wf_builder_order* order_table() {
  static constexpr wf_builder_order table{.size = sizeof table,
                                          .sort = Guarded<sorted>::run,
                                          .median = Guarded<medians>::run,
                                          .window_sum = Guarded<window_sums>::run};
  return &table;
}

}  // namespace wavefuse::core::crossing
