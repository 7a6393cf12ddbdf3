// Writes programs and indices as CUDA text. The parts are in emit_index.cpp and emit_program.cpp.
#pragma once

#include <map>
#include <string>

#include "target/cuda/codegen/guard_loads.hpp"
#include "target/cuda/codegen/source.hpp"

namespace wavefuse::core {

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

  Index bind(const Index& index) const { return bound(index, loops); }
};

// The terms that differ only between a thread's registers.
Index register_part(const Index& index);

class ProgramWriter {
 public:
  virtual ~ProgramWriter() = default;

 protected:
  ProgramWriter(const Plan& plan, BufferId written, bool aligned)
      : plan_(plan), written_(written), aligned_(aligned), source_(plan) {}

  std::string text(const Index& index, bool wide);
  std::string text(const Index& index);
  std::string address(const std::string& base, const Index& offset);
  std::string within(const Index& index, std::int64_t count);

  using Texts = std::map<ValueId, std::string>;  // that stand for some of a program's loads
  // Writes what the results need. Instruction i is called xi.
  void emit_program(const Program& program, const std::vector<ValueId>& results, const Work& work, Texts texts = {});
  // Gives a text to one of the loads that has none, and to a later one if they move as a pair.
  void add_load(const std::map<ValueId, GuardedLoad>& loads, ValueId id, const Work& work, Texts& texts);
  bool moves_as_pair(BufferId buffer, const Index& first, const Index& second) const;
  virtual std::string read_text(const code::Read& read, const Work& work) = 0;
  // What stands in the text for a load that gives this type.
  virtual std::string around_load(BufferId /*buffer*/, const std::string& /*type*/, std::string load) { return load; }

  const Plan& plan_;
  BufferId written_;
  bool aligned_;
  Source source_;
  bool wide_loops_ = false;          // their variables are i64
  bool merges_loads_ = false;        // which would keep a transform's tables in registers, and move its loads
  std::vector<BufferId> passing_;    // see load_passing
  std::vector<BufferId> fresh_;      // see load_fresh
  std::optional<BufferId> widened_;  // see load_widely
  // A loop's carried value is loaded through the pointer `carried`, or is what `held` says, if that is not empty.
  BufferId carried_ = -1;
  std::string held_;

 private:
  std::string text(const Atom& atom, bool wide);
  std::string load_text(const GuardedLoad& load, const Work& work, bool pair);
  std::string twiddle_text(const code::Twiddle& twiddle, DType dtype, const Work& work);
  std::string expression(const Program& program, ValueId id, const Work& work);
};

}  // namespace wavefuse::core
