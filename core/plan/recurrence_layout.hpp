// Where a recurrence's rows lie in its buffers.
#pragma once

#include "ir/ops/recur.hpp"
#include "plan/plan.hpp"

namespace wavefuse::core {

struct RecurrenceLayout {
  // In elements, and 0 along an axis that the array is broadcast over.
  struct Array {
    BufferId buffer;
    DType dtype;
    Sizes row_strides;
    std::int64_t stride;  // from one sample to the next
    std::int64_t width;   // how many samples a step sees
  };

  RecurrenceLayout(const OperationStep& call, const std::vector<Buffer>& buffers);

  op::Recur op;
  std::shared_ptr<const Graph> step;
  Sizes rows;  // the results' shape without the axis
  std::int64_t length;
  std::vector<Array> inputs;
  std::vector<Array> results;
  Array states;  // with a checkpoint they are replaced where they lie
};

}  // namespace wavefuse::core
