// Writes a kernel's text. The parts are in emit_*.cpp.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "target/cuda/codegen/kernel/block.hpp"
#include "target/cuda/codegen/program_writer.hpp"

namespace wavefuse::core {

// Of a program's instructions, times the trips of its loop. Longer code runs from a slower cache.
inline constexpr std::int64_t longest_written_out = 1024;

Launch emit_kernel(const Plan& plan, const Kernel& kernel, const GenerateOptions& options);

// What a kernel is in a wavefront, where its block is a team within a block of the launch.
struct Membership {
  std::string name;  // of its function, which takes the team's number and shared memory
  int launch_threads;
  std::vector<BufferId> fresh;  // what the steps before it write
  std::vector<BufferId> passing;
};
std::string team_barrier(int threads, int launch_threads);

class Emitter final : ProgramWriter {
 public:
  Emitter(const Plan& plan, const Kernel& kernel, const GenerateOptions& options, const Membership* member = nullptr);
  Launch emit() &&;
  Function emit_member() &&;

 private:
  // emit_kernel.cpp
  void emit_body();
  std::string own_thread() const;
  void barrier();
  Work share_out(const Variables& axes, Variable item, bool rows_first) const;
  // Each returns how many blocks it opened.
  int open_items(const Work& work);
  void declare_row(const Work& work);
  std::string result_at(int phase, const Index& row, const Index& point);
  std::string read_text(const code::Read& read, const Work& work) override;
  std::string shared_array(DType dtype, std::int64_t offset) const;

  // emit_chain.cpp
  void emit_chain(const Chain& chain);
  std::string unseen_zero();
  void emit_update(const TileUpdate& update);
  void emit_round(const Chain& chain, const Round& round);
  Work work_of(const Chain& chain, const Round& round, int link) const;
  void emit_butterflies(const Chain& chain, const Round& round, const Action& action);

  // emit_prefetch.cpp
  void emit_prefetch();

  // emit_reduction.cpp
  void emit_reduction(int phase);

  // emit_rounds.cpp
  bool keeps_rounds_in_registers(const Work& sink) const;
  void open_rounds(const Work& sink);
  void close_rounds();

  // emit_sink.cpp
  Work sink_work() const;
  void declare_results(const Work& work);
  Texts emit_early_loads(const Work& work);
  void emit_sink_values(const Work& work);
  void emit_sink_stores(const Work& work);
  void emit_long_sink(const Work& work);
  void emit_stores(const Work& work, const std::function<std::string(std::size_t)>& value);
  std::string sink_condition(const Work& work);

  Block block_;
  const Kernel& kernel_;
  const Membership* member_;
  int launch_threads_;
  std::vector<std::string> row_lines_;
  int rounds_ = 0;  // emitted so far
};

std::string reducer_name(ReduceOp op);
std::vector<ValueId> stored_values(const std::vector<Store>& stores);

}  // namespace wavefuse::core
