// Writes a kernel's text. The parts are in emit_*.cpp.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "codegen/block.hpp"
#include "codegen/source.hpp"

namespace wavefuse::core {

Launch emit_kernel(const Plan& plan, const Kernel& kernel, const GenerateOptions& options);

// The text's own loop variables.
enum Counter : int {
  item_counter = 1 << 20,  // w: one of the block's work items. Each thread takes `trips` of them.
  register_counter,        // k: one of the item's elements
  term_counter             // m: one term of a reduction
};

// Work that a block shares out, and what the kernel's loops stand for within it.
struct Work {
  std::int64_t items = 1;
  std::int64_t trips = 1;
  std::int64_t registers = 1;
  Index row;  // within the block
  std::map<int, Index> loops;
  int held_phase = -1;  // whose result is in v[trip][k]

  Index bind(const Index& index) const;
};

class Emitter {
 public:
  Emitter(const Plan& plan, const Kernel& kernel, const GenerateOptions& options);
  Launch emit() &&;

 private:
  // emit_kernel.cpp
  Work share_out(const Variables& axes, Variable item, bool rows_first) const;
  // Each returns how many blocks it opened.
  int open_items(const Work& work);
  void declare_row(const Work& work);
  std::string result_at(int phase, const Index& row, const Index& point);
  std::string shared_array(DType dtype, std::int64_t offset) const;

  // emit_index.cpp
  std::string text(const Index& index, bool wide);
  std::string text(const Index& index);
  std::string text(const Atom& atom, bool wide);
  std::string address(const std::string& base, const Index& offset);
  std::string within(const Index& index, std::int64_t count);

  // emit_program.cpp. Instruction i is called xi.
  void emit_program(const Program& program, const Work& work);
  std::string load_text(const code::Load& load, const Work& work, bool pair);
  std::string expression(const Program& program, ValueId id, const Work& work);
  bool moves_as_pair(BufferId buffer, const Index& first, const Index& second) const;

  // emit_chain.cpp
  void emit_chain(const Chain& chain);
  void emit_round(const Chain& chain, const Round& round);
  Work work_of(const Chain& chain, const Round& round, int link) const;
  void emit_butterflies(const Chain& chain, const Round& round, int phase);

  // emit_reduction.cpp
  void emit_reduction(int phase);

  // emit_sink.cpp
  Work sink_work() const;
  void declare_results(const Work& work);
  void emit_sink_values(const Work& work);
  void emit_sink_stores(const Work& work);
  void emit_long_sink(const Work& work);
  void emit_stores(const Work& work, const std::function<std::string(std::size_t)>& value);
  std::string sink_condition(const Work& work);

  const Plan& plan_;
  bool aligned_;
  Block block_;
  const Kernel& kernel_;
  Source source_;
  std::vector<std::string> row_lines_;
  int rounds_ = 0;  // emitted so far
  bool wide_rows_;
};

std::string reducer_name(ReduceOp op);

}  // namespace wavefuse::core
