#include <algorithm>

#include "target/cuda/codegen/kernel/emit.hpp"
#include "target/cuda/codegen/kernel/roots_table.hpp"

namespace wavefuse::core {
namespace {

// Each digit's value, from the counters of the thread's item and of its register.
Indices digit_values(const Chain& chain, const Round& round) {
  Indices values(chain.digits.size());
  const auto spread = [&](const std::vector<int>& digits, int counter) {
    Index rest = Variable{counter, chain.size_of(digits)};
    for (const int digit : digits) {
      values[digit] = rest % chain.digits[digit].size;
      rest = rest / chain.digits[digit].size;
    }
  };
  spread(round.lanes, item_counter);
  spread(round.registers, register_counter);
  return values;
}

Index place_in_tile(const Chain& chain, const Round& round) {
  const Indices values = digit_values(chain, round);
  Index place;
  for (std::size_t i = 0; i < values.size(); i++) place = place + values[i] * chain.digits[i].stride;
  return place;
}

}  // namespace

// The round's work, as the program of loops[link] sees it. Past the last link it is as the last phase's result lies.
Work Emitter::work_of(const Chain& chain, const Round& round, int link) const {
  const std::int64_t items = chain.size_of(round.lanes);
  Work work{items, ceil_div(items, block_.threads), chain.size_of(round.registers)};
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

void Emitter::emit_butterflies(const Chain& chain, const Round& round, const Action& action) {
  const Phase& own = kernel_.phases[chain.first + action.phase];
  const DType dtype = own.program[own.value].dtype;
  const int sign = std::get<Transform>(own.work).kind == FftKind::forward ? -1 : 1;
  const Indices values = digit_values(chain, round);
  const int after = (action.phase + 1) % 2;
  std::int64_t weight = 1;
  for (const int id : round.registers) {
    const Digit& digit = chain.digits[id];
    // The digits that are transformed already are the low part of the result's index.
    const std::int64_t done = digit.weight[after];
    Index low;
    for (std::size_t i = 0; i < values.size(); i++) {
      const Digit& other = chain.digits[i];
      if (other.axis == digit.axis && other.weight[after] < done) low = low + values[i] * other.weight[after];
    }
    const std::string twiddle =
        action.takes_real_points && weight == 1 ? "RealPoints{}"
        : done == 1                             ? "NoTwiddle{}"
                    : fmt::format("Twiddle<{}, {}>{{{}}}", type_name(real_type(dtype)), done,
                                  address(source_.table(dtype, roots_table(digit.size, done, dtype)), low));
    source_.line("butterflies<{}, {}, {}>(v[trip], {});  // {}", digit.size, weight, sign, twiddle,
                 source_.stage_name(own.stage));
    weight *= digit.size;
  }
}

// A different one on each call. See thread_anew.
std::string Emitter::unseen_zero() {
  return fmt::format(fmt::runtime(kernel_.rounds ? "{} * (round + {})" : "{} * {}"), source_.zero(), rounds_++);
}

void Emitter::emit_round(const Chain& chain, const Round& round) {
  const Phase& head = kernel_.phases[chain.first];
  const bool is_first = &round == &chain.rounds.front();
  const bool is_last = &round == &chain.rounds.back();
  const Work result = work_of(chain, round, chain.count);
  const auto in_tile = [&] { return "*" + address(fmt::format("phase{}", chain.first), place_in_tile(chain, round)); };
  const auto fill = [&](int phase) {
    const Phase& own = kernel_.phases[chain.first + phase];
    const Work work = work_of(chain, round, phase);
    source_.open("");
    declare_row(work);
    source_.open(fmt::format("EACH(k, {})", work.registers));
    emit_program(own.program, {own.value}, work);
    source_.line("v[trip][k] = x{};", own.value);
    source_.close(2);
  };

  source_.open("");
  source_.line("const int thread = thread_anew<{}>({} + {});", block_.threads, own_thread(), unseen_zero());
  source_.line("{} v[{}][{}];", type_name(head.program[head.value].dtype), result.trips, result.registers);
  int blocks = open_items(result);
  const auto next_section = [&](bool waits) {
    source_.close(blocks);
    if (waits) barrier();
    blocks = open_items(result);
  };
  if (is_first) {
    // All of a thread's loads come before its first butterfly, so that they are in flight together.
    fill(0);
    next_section(false);
  } else {
    source_.line("EACH(k, {}) v[trip][k] = {};", result.registers, in_tile());
  }
  for (const Action& action : round.actions) {
    if (action.starts && action.phase > 0) fill(action.phase);
    emit_butterflies(chain, round, action);
  }

  if (!is_last) {
    const auto reads_this_tile = [&](const Instruction& instruction) {
      const auto* read = instruction.as<code::Read>();
      return read != nullptr && block_.results[read->phase].offset == block_.results[chain.first].offset;
    };
    if (is_first && std::any_of(head.program.begin(), head.program.end(), reads_this_tile)) next_section(true);
    source_.line("EACH(k, {}) {} = v[trip][k];", result.registers, in_tile());
  } else if (!chain.feeds_sink()) {
    next_section(true);
    const int last = chain.first + chain.count - 1;
    source_.line("EACH(k, {}) {} = v[trip][k];", result.registers,
                 result_at(last, result.row, result.bind(flatten(kernel_.phases[last].axes))));
  }
  source_.close(blocks);
  if (is_last && chain.feeds_sink()) emit_sink_values(result);
  source_.close();
  // With one round nothing else would keep a row that is stored in place from overtaking another thread's loads.
  if (!is_last || !chain.feeds_sink() || is_first) barrier();
}

void Emitter::emit_update(const TileUpdate& update) {
  constexpr std::int64_t longest_update = 256;  // its results wait in registers
  Work work = share_out(update.axes, {item_counter, block_.rows * point_count(update.axes)},
                        block_.neighbours != Neighbours::apart);
  const std::vector<Store>& stores = update.stores;
  const std::int64_t trips = work.trips;
  while (work.trips > 1 && (trips % work.trips != 0 || work.trips * std::ssize(update.program) > longest_update))
    work.trips--;
  source_.line("#pragma unroll 1");
  source_.open(fmt::format("for (int done = 0; done < {}; done += {})", trips, work.trips));
  source_.line("const int thread = thread_anew<{0}>({1} + {2}) + done * {0};", block_.threads, own_thread(),
               unseen_zero());
  source_.line("{} made[{}][{}];", type_name(update.program[stores[0].value].dtype), work.trips, stores.size());
  int blocks = open_items(work);
  declare_row(work);
  emit_program(update.program, stored_values(stores), work);
  for (std::size_t i = 0; i < stores.size(); i++) source_.line("made[trip][{}] = x{};", i, stores[i].value);
  source_.close(blocks);
  blocks = open_items(work);
  for (std::size_t i = 0; i < stores.size(); i++)
    source_.line("{} = made[trip][{}];", result_at(update.source, work.row, work.bind(stores[i].offset)), i);
  source_.close(blocks + 1);
}

void Emitter::emit_chain(const Chain& chain) {
  const auto [first, last] = block_.updates.equal_range(chain.first);
  for (auto update = first; update != last; ++update) emit_update(update->second);
  if (first != last) barrier();
  for (const Round& round : chain.rounds) emit_round(chain, round);
}

}  // namespace wavefuse::core
