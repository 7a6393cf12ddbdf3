// A loop within a kernel. A thread that stores just the elements that it loads keeps them in registers from round to
// round. Otherwise they pass through the kernel's result, and so through the caches.
#include "target/cuda/codegen/kernel/emit.hpp"

namespace wavefuse::core {

bool Emitter::keeps_rounds_in_registers(const Work& sink) const {
  if (sink.held_phase < 0 && sink.trips > 32) return false;
  const Index stored = sink.bind(kernel_.sink.stores.front().offset);
  const auto loads_own = [&](const Program& program, const Work& work) {
    const bool alike = work.items == sink.items && work.registers == sink.registers && work.row == sink.row;
    return std::ranges::all_of(program, [&](const Instruction& instruction) {
      const auto* load = instruction.as<code::Load>();
      return load == nullptr || load->buffer != kernel_.rounds->carried || (alike && work.bind(load->offset) == stored);
    });
  };
  // Only these two programs load the carried value.
  const Chain* chain = !block_.chains.empty() && block_.chains.front().first == 0 ? &block_.chains.front() : nullptr;
  return loads_own(kernel_.sink.program, sink) &&
         (chain == nullptr || loads_own(kernel_.phases[0].program, work_of(*chain, chain->rounds.front(), 0)));
}

void Emitter::open_rounds(const Work& sink) {
  const std::string first = source_.buffer(kernel_.rounds->carried);
  carried_ = kernel_.rounds->carried;
  if (keeps_rounds_in_registers(sink)) {
    held_ = "result[trip][k][0]";
    const int blocks = open_items(sink);
    declare_row(sink);
    source_.line("EACH(k, {}) {} = load{};", sink.registers, held_,
                 address(first, sink.bind(kernel_.sink.stores.front().offset)));
    source_.close(blocks);
  }
  source_.line("#pragma unroll 1");
  source_.open(
      fmt::format("for (int round = 0; round < {}; round++)", source_.parameter(kernel_.rounds->count, false)));
  if (held_.empty()) {
    source_.line("const auto* const carried = round == 0 ? {} : {};", first, source_.buffer(kernel_.sink.buffer, true));
  }
}

void Emitter::close_rounds() {
  if (!kernel_.phases.empty() || held_.empty()) barrier();
  source_.close();
}

}  // namespace wavefuse::core
