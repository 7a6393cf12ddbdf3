// Writes the kernel of a fused step: functions that read its arguments and write its result, and then a call of a
// template from the device headers, which takes them.
#pragma once

#include <optional>

#include "target/cuda/codegen/program_writer.hpp"

namespace wavefuse::core {

class StepWriter final : ProgramWriter {
 public:
  // `reach` bounds every position that the template computes.
  StepWriter(const Plan& plan, const FusedStep& step, std::int64_t reach);

  // Each defines a function of these loops, which stands for the element at `at`.
  void reader(const std::string& name, std::size_t input, const Variables& loops, const Indices& at);
  // As `reader`, but it defines a `Prefetcher`: see device/prefetch.cuh. `in_pieces` says that its rows are read a
  // few elements at a time.
  void prefetcher(const std::string& name, std::size_t input, const Variables& loops, const Indices& at,
                  bool in_pieces);
  void writer(const std::string& name, const Variables& loops, const Indices& at);

  Source& source() { return source_; }
  // A parameter of the template's integer type, `Int`.
  std::string number(std::int64_t value) { return source_.parameter(value, wide_loops_); }
  Launch finish(const std::string& header, std::int64_t blocks, int threads, int resident,
                std::int64_t shared_bytes) &&;

 private:
  std::string read_text(const code::Read& /*read*/, const Work& /*work*/) override { return "value"; }
  std::string around_load(BufferId buffer, const std::string& type, std::string load) override;
  Work open_function(const std::string& name, const Variables& loops, const std::string& more, const Variables& own,
                     const Indices& at);

  const FusedStep& step_;
  // While a prefetcher is written: the buffer whose first load is yet to come, and then the type of that load.
  std::optional<BufferId> to_prefetch_;
  std::string prefetched_type_;
};

// The indices along an axis of the result that the sink may store.
Range kept_range(const Sink& sink, int axis);
// Whether a reading's main load, or the sink's store, is at least as dense along the first loop as along the second.
bool runs_along(const Plan& plan, const Reading& reading, int axis, int other);
bool runs_along(const Plan& plan, const Sink& sink, int axis, int other);

}  // namespace wavefuse::core
