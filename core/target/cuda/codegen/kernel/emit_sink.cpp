// A thread computes all of its results before it stores any, so that its loads are in flight together.
#include <algorithm>

#include "target/cuda/codegen/access.hpp"
#include "target/cuda/codegen/kernel/emit.hpp"

namespace wavefuse::core {

std::vector<ValueId> stored_values(const std::vector<Store>& stores) {
  std::vector<ValueId> values;
  values.reserve(stores.size());
  for (const Store& store : stores) values.push_back(store.value);
  return values;
}

Work Emitter::sink_work() const {
  if (!block_.chains.empty() && block_.chains.back().feeds_sink()) {
    const Chain& chain = block_.chains.back();
    return work_of(chain, chain.rounds.back(), chain.count);
  }
  const Index& offset = kernel_.sink.stores.front().offset;
  Variables axes = kernel_.sink.axes;
  std::stable_sort(axes.begin(), axes.end(),
                   [&](Variable a, Variable b) { return distance(offset, a) > distance(offset, b); });
  const bool rows_first =
      !axes.empty() && !kernel_.batch.empty() && distance(offset, kernel_.batch.back()) < distance(offset, axes.back());
  return share_out(axes, {item_counter, block_.rows * point_count(axes)}, rows_first);
}

std::string Emitter::sink_condition(const Work& work) {
  std::string condition = block_.rows > 1 ? "live" : "true";
  for (const Guard& guard : kernel_.sink.guards) condition += " && " + within(work.bind(guard.index), guard.count);
  return condition;
}

void Emitter::declare_results(const Work& work) {
  const std::string type = type_name(plan_.buffers[kernel_.sink.buffer].dtype);
  source_.line("{} result[{}][{}][{}];", type, work.trips, work.registers, kernel_.sink.stores.size());
  if (!kernel_.accumulation) return;
  source_.line("EACH(trip, {}) EACH(k, {}) EACH(s, {}) result[trip][k][s] = {}::start<{}>();", work.trips,
               work.registers, kernel_.sink.stores.size(), reducer_name(kernel_.accumulation->op), type);
}

// The compiler moves no load past a branch, and a quotient, a root or a sine has one.
ProgramWriter::Texts Emitter::emit_early_loads(const Work& work) {
  const Program& program = kernel_.sink.program;
  std::map<ValueId, GuardedLoad> loads = guard_loads(program, stored_values(kernel_.sink.stores));
  std::erase_if(loads, [](const auto& load) { return !is_static(load.second.offset); });
  Texts early;
  for (const auto& [id, load] : loads) {
    source_.line("{} early{}[{}];", type_name(program[id].dtype), id, work.trips);
    early[id] = fmt::format("early{}[trip]", id);
  }
  const int blocks = open_items(work);
  declare_row(work);
  source_.open(fmt::format("if ({})", sink_condition(work)));
  Texts texts;
  for (const auto& [id, name] : early) {
    add_load(loads, id, work, texts);
    source_.line("{} = {};", name, texts[id]);
  }
  source_.close(blocks + 1);
  return early;
}

void Emitter::emit_sink_values(const Work& work) {
  const bool loads_early = kernel_.phases.empty() && !kernel_.rounds && work.trips > 1;
  const Texts early = loads_early ? emit_early_loads(work) : Texts();
  const int blocks = open_items(work);
  declare_row(work);
  // A row past the end repeats the last one, so only the guards matter to a transform.
  const bool guarded = kernel_.phases.empty() || !kernel_.sink.guards.empty();
  source_.open(fmt::format("EACH(k, {}){}", work.registers, guarded ? " if (" + sink_condition(work) + ")" : ""));
  emit_program(kernel_.sink.program, stored_values(kernel_.sink.stores), work, early);
  for (std::size_t i = 0; i < kernel_.sink.stores.size(); i++) {
    const std::string result = fmt::format("result[trip][k][{}]", i);
    const ValueId value = kernel_.sink.stores[i].value;
    if (kernel_.accumulation) {
      source_.line("{0} = {1}::combine({0}, x{2});", result, reducer_name(kernel_.accumulation->op), value);
    } else {
      source_.line("{} = x{};", result, value);
    }
  }
  source_.close(blocks + 1);
}

void Emitter::emit_stores(const Work& work, const std::function<std::string(std::size_t)>& value) {
  const std::vector<Store>& stores = kernel_.sink.stores;
  for (std::size_t i = 0; i < stores.size(); i++) {
    std::string place = address(source_.buffer(kernel_.sink.buffer, true), work.bind(stores[i].offset));
    std::string stored = value(i);
    if (i + 1 < stores.size() && moves_as_pair(kernel_.sink.buffer, stores[i].offset, stores[i + 1].offset)) {
      place.insert(0, "pair_at");
      stored = fmt::format("{{{}, {}}}", stored, value(++i));
    }
    source_.line(fmt::runtime(contains(passing_, kernel_.sink.buffer) ? "store_passing({}, {});" : "*{} = {};"), place,
                 stored);
  }
}

void Emitter::emit_sink_stores(const Work& work) {
  const int blocks = open_items(work);
  declare_row(work);
  source_.open(fmt::format("EACH(k, {}) if ({})", work.registers, sink_condition(work)));
  emit_stores(work, [](std::size_t i) { return fmt::format("result[trip][k][{}]", i); });
  source_.close(blocks + 1);
}

// For more results than fit in registers.
void Emitter::emit_long_sink(const Work& work) {
  source_.line("#pragma unroll 4");
  source_.open(fmt::format("for (int w = thread; w < {}; w += {})", work.items, block_.threads));
  declare_row(work);
  source_.open(fmt::format("if ({})", sink_condition(work)));
  emit_program(kernel_.sink.program, stored_values(kernel_.sink.stores), work);
  emit_stores(work, [&](std::size_t i) { return fmt::format("x{}", kernel_.sink.stores[i].value); });
  source_.close(2);
}

}  // namespace wavefuse::core
