// Runs a recurrence on the host, a row at a time: for the CPU, and for a GPU's plan that has too few rows.
#pragma once

#include "plan/recurrence_layout.hpp"
#include "target/serial/step_program.hpp"

namespace wavefuse::core {

class SerialRecurrence {
 public:
  SerialRecurrence(const OperationStep& call, const std::vector<Buffer>& buffers);

  std::int64_t rows() const { return element_count(layout_.rows); }
  // Several threads may run different rows at once.
  void run(Range rows, const std::function<void*(BufferId)>& address) const;

 private:
  RecurrenceLayout layout_;
  StepProgram program_;
};

}  // namespace wavefuse::core
