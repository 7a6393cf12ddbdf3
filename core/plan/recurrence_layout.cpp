#include "plan/recurrence_layout.hpp"

namespace wavefuse::core {

RecurrenceLayout::RecurrenceLayout(const OperationStep& call, const std::vector<Buffer>& buffers)
    : op(*call.op.as<op::Recur>()), step(call.regions.at(0)), rows(call.outputs[0].sizes), length(rows[op.axis]) {
  rows.erase(rows.begin() + op.axis);
  const auto array_of = [&](const Operand& operand, std::int64_t width) {
    Sizes strides = dense_strides(operand.sizes);
    for (std::size_t axis = 0; axis < strides.size(); axis++) strides[axis] *= operand.sizes[axis] == 1 ? 0 : 1;
    const std::int64_t stride = strides[op.axis];
    strides.erase(strides.begin() + op.axis);
    return Array{operand.buffer, buffers[operand.buffer].dtype, std::move(strides), stride, width};
  };
  for (std::size_t i = 0; i + 1 < call.inputs.size(); i++) {
    inputs.push_back(array_of(call.inputs[i], count_of((*step)[step->inputs[i]])));
  }
  for (std::size_t i = 0; i + (op.checkpoint ? 1 : 0) < call.outputs.size(); i++) {
    results.push_back(array_of(call.outputs[i], 1));
  }
  states = array_of(call.inputs.back(), 1);
}

}  // namespace wavefuse::core
