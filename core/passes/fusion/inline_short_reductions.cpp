#include "passes/passes.hpp"
#include "plan/program_builder.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t longest_result = 256;  // in instructions

// Whether it is short, and writing it out where it is read computes nothing twice.
bool is_worth_inlining(const Kernel& kernel, int phase, std::int64_t most_terms) {
  const Phase& own = kernel.phases[phase];
  const auto* reduction = std::get_if<Reduction>(&own.work);
  const std::int64_t terms = reduction != nullptr ? point_count(reduction->over) : 0;
  if (terms < 1 || terms > most_terms || terms * std::ssize(own.program) > longest_result) return false;
  std::int64_t reads = 0;
  const auto count = [&](const Program& program, std::int64_t points) {
    for (const Instruction& instruction : program) {
      const auto* read = instruction.as<code::Read>();
      if (read != nullptr && read->phase == phase) reads += points;
    }
  };
  for (const Phase& reader : kernel.phases) {
    // It would keep an earlier transform's tile for longer, and a later one might then not fit.
    const auto* other = std::get_if<Reduction>(&reader.work);
    if (other == nullptr && &reader > &own) return false;
    if (other != nullptr) count(reader.program, point_count(reader.axes) * point_count(other->over));
  }
  count(kernel.sink.program, point_count(kernel.sink.axes));
  return reads <= point_count(own.axes);
}

ValueId write_out(ProgramBuilder& builder, const Phase& phase, const Indices& at) {
  const auto& [op, over] = std::get<Reduction>(phase.work);
  const ScalarOp combine = op == ReduceOp::sum ? ScalarOp::add : op == ReduceOp::min ? ScalarOp::min : ScalarOp::max;
  ValueId total = 0;
  for (std::int64_t term = 0; term < point_count(over); term++) {
    std::map<int, Index> places;
    const Indices of_term = unflatten(term, sizes_of(over));
    for (std::size_t i = 0; i < over.size(); i++) places[over[i].id] = of_term[i];
    for (std::size_t i = 0; i < at.size(); i++) places[phase.axes[i].id] = at[i];
    const ValueId value =
        builder.copy(phase.program, phase.value, [&](const Index& index) { return bound(index, places); });
    total = term == 0
                ? value
                : builder.add({code::Apply{combine, {total, value}}, phase.program[phase.value].dtype, phase.stage});
  }
  return total;
}

void inline_phase(Kernel& kernel, int phase) {
  const Phase gone = kernel.phases[phase];
  kernel.phases.erase(kernel.phases.begin() + phase);
  const auto rewrite_program = [&](Program& program, ValueId& result) {
    ProgramBuilder builder;
    const auto read = [&](Instruction instruction) {
      auto& [source, at] = std::get<code::Read>(instruction.code);
      if (source == phase) return write_out(builder, gone, at);
      source -= source > phase ? 1 : 0;
      return builder.add(std::move(instruction));
    };
    result = builder.copy(program, result, std::identity(), read);
    program = builder.program();
  };
  for (auto later = kernel.phases.begin() + phase; later != kernel.phases.end(); ++later)
    rewrite_program(later->program, later->value);
  rewrite_program(kernel.sink.program, kernel.sink.stores.front().value);
}

// A look-up's index names an instruction of its own program.
bool reads_at_a_value(const Kernel& kernel) {
  bool found = false;
  for_each_program(kernel, [&](const Program& program) {
    for (const Instruction& instruction : program) {
      const auto* read = instruction.as<code::Read>();
      found = found || (read != nullptr && !std::ranges::all_of(read->at, is_static));
    }
  });
  return found;
}

}  // namespace

void inline_short_reductions(Kernel& kernel, std::int64_t most_terms) {
  if (reads_at_a_value(kernel)) return;
  for (auto phase = static_cast<int>(kernel.phases.size()); phase-- > 0;) {
    if (is_worth_inlining(kernel, phase, most_terms)) inline_phase(kernel, phase);
  }
  if (!kernel.phases.empty()) return;
  kernel.batch.insert(kernel.batch.end(), kernel.sink.axes.begin(), kernel.sink.axes.end());
  kernel.sink.axes.clear();
}

}  // namespace wavefuse::core
