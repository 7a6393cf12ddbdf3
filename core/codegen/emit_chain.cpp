#include <algorithm>

#include "codegen/emit.hpp"
#include "codegen/roots_table.hpp"

namespace wavefuse::core {
namespace {

// Each digit's value, from the counters of the thread's block, its item and its register.
Indices digit_values(const Chain& chain, const Round& round) {
  Indices values(chain.digits.size());
  const auto spread = [&](const std::vector<int>& digits, Index rest) {
    for (const int digit : digits) {
      values[digit] = rest % chain.size_in(round, digit);
      rest = rest / chain.size_in(round, digit);
    }
  };
  const Index rank = Variable{rank_counter, chain.cluster};
  const Index item = Variable{item_counter, chain.items(round)};
  spread(round.lanes, chain.is_remote(round) ? rank * chain.items(round) + item : item);
  spread(round.registers, Variable{register_counter, chain.registers(round)});
  if (!chain.is_remote(round)) values[0] = values[0] + rank * chain.digits[0].size;
  return values;
}

}  // namespace

// The round's work, as the program of loops[link] sees it. Past the last link it is as the last phase's result lies.
Work Emitter::work_of(const Chain& chain, const Round& round, int link) const {
  const std::int64_t items = chain.items(round);
  Work work{items, ceil_div(items, block_.threads), chain.registers(round)};
  const Variables& loops = chain.loops[std::min<std::size_t>(link, chain.loops.size() - 1)];
  const Indices values = digit_values(chain, round);
  for (std::size_t i = 0; i < values.size(); i++) {
    const Digit& digit = chain.digits[i];
    Index& sum = digit.axis < 0 ? work.row : work.loops[loops[digit.axis].id];
    sum = sum + values[i] * digit.weight[link % 2];
  }
  if (link > 0) work.held_phase = chain.first + link - 1;
  return work;
}

void Emitter::emit_butterflies(const Chain& chain, const Round& round, int phase) {
  const Phase& own = kernel_.phases[chain.first + phase];
  const DType dtype = own.program[own.value].dtype;
  const int sign = std::get<Transform>(own.work).kind == FftKind::forward ? -1 : 1;
  const Indices values = digit_values(chain, round);
  const int after = (phase + 1) % 2;
  std::int64_t weight = 1;
  for (const int id : round.registers) {
    const Digit& digit = chain.digits[id];
    const std::int64_t radix = chain.size_in(round, id);
    // The digits that are transformed already are the low part of the result's index.
    const std::int64_t done = digit.weight[after];
    Index low;
    for (std::size_t i = 0; i < values.size(); i++) {
      const Digit& other = chain.digits[i];
      if (other.axis == digit.axis && other.weight[after] < done) low = low + values[i] * other.weight[after];
    }
    const std::string twiddle = done == 1
                                    ? "NoTwiddle{}"
                                    : fmt::format("Twiddle<{}, {}>{{{}}}", type_name(real_type(dtype)), done,
                                                  address(source_.table(dtype, roots_table(radix, done, dtype)), low));
    source_.line("butterflies<{}, {}, {}>(v[trip], {});  // {}", radix, weight, sign, twiddle,
                 source_.stage_name(own.stage));
    weight *= radix;
  }
}

std::string Emitter::place_in_tile(const Chain& chain, const Round& round) {
  const Indices values = digit_values(chain, round);
  Index place;
  for (std::size_t i = 0; i < values.size(); i++)
    place = place + values[i] % chain.digits[i].size * chain.digits[i].stride;
  const std::string tile = fmt::format("phase{}", chain.first);
  if (!chain.is_remote(round)) return "*" + address(tile, place);
  return fmt::format("in_block({}, {})", text(values[0] / chain.digits[0].size), address(tile, place));
}

void Emitter::emit_round(const Chain& chain, const Round& round) {
  const Phase& head = kernel_.phases[chain.first];
  const bool is_first = &round == &chain.rounds.front();
  const bool is_last = &round == &chain.rounds.back();
  const Work result = work_of(chain, round, chain.count);
  const auto fill = [&](int phase) {
    const Phase& own = kernel_.phases[chain.first + phase];
    const Work work = work_of(chain, round, phase);
    source_.open("");
    declare_row(work);
    source_.open(fmt::format("EACH(k, {})", work.registers));
    emit_program(own.program, work);
    source_.line("v[trip][k] = x{};", own.value);
    source_.close(2);
  };

  source_.open("");
  source_.line("{} v[{}][{}];", type_name(head.program[head.value].dtype), result.trips, result.registers);
  int blocks = open_items(result);
  const auto next_section = [&](std::string_view barrier) {
    source_.close(blocks);
    if (!barrier.empty()) source_.line("{}();", barrier);
    blocks = open_items(result);
  };
  if (is_first) {
    // All of a thread's loads come before its first butterfly, so that they are in flight together.
    fill(0);
    next_section("");
  } else {
    source_.line("EACH(k, {}) v[trip][k] = {};", result.registers, place_in_tile(chain, round));
  }
  for (const Action& action : round.actions) {
    if (action.starts && action.phase > 0) fill(action.phase);
    emit_butterflies(chain, round, action.phase);
  }

  if (!is_last) {
    const auto reads_this_tile = [&](const Instruction& instruction) {
      const auto* read = instruction.as<code::Read>();
      return read != nullptr && block_.results[read->phase].offset == block_.results[chain.first].offset;
    };
    if (is_first && std::any_of(head.program.begin(), head.program.end(), reads_this_tile))
      next_section("__syncthreads");
    // Another block's memory exists only once that block has started.
    if (is_first && chain.cluster > 1) next_section("__cluster_barrier_wait");
    source_.line("EACH(k, {}) {} = v[trip][k];", result.registers, place_in_tile(chain, round));
  } else if (!chain.feeds_sink()) {
    next_section("__syncthreads");
    const int last = chain.first + chain.count - 1;
    source_.line("EACH(k, {}) {} = v[trip][k];", result.registers,
                 result_at(last, result.row, result.bind(flatten(kernel_.phases[last].axes))));
  }
  source_.close(blocks);
  // The kernel's last line waits for this, since a block must not end while another reads its memory.
  if (is_last && chain.cluster > 1) source_.line("__cluster_barrier_arrive();");
  if (is_last && chain.feeds_sink()) emit_sink_values(result);
  source_.close();
  if (!is_last && (chain.is_remote(round) || chain.is_remote((&round)[1]))) {
    source_.line("sync_cluster();");
  } else if (!is_last || !chain.feeds_sink() || is_first) {
    // With one round nothing else would keep a row that is stored in place from overtaking another thread's loads.
    source_.line("__syncthreads();");
  }
}

void Emitter::emit_chain(const Chain& chain) {
  for (const Round& round : chain.rounds) emit_round(chain, round);
}

}  // namespace wavefuse::core
