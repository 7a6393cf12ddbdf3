#include "exec/junctions.hpp"

#include <cmath>

#include "io/samples/samples.hpp"

namespace wavefuse::core {
namespace {

// Of a pipe, for excerpts whose starts come late.
constexpr std::int64_t remembered_bytes = std::int64_t{64} << 20;
constexpr std::int64_t candidates_at_once = 1 << 16;

[[noreturn]] void sieve_failed(const Junction& junction) {
  throw Error(Fault::running, fmt::format("out of memory in '{}'", junction.stage.name), {}, junction.stage.location);
}

// Each is its place and then its values.
std::vector<double> candidates_in(const Node& pack, std::span<const ConstHostSpan> results, Range rows) {
  const auto width = std::ssize(results) - 1;
  std::vector<double> candidates(rows.size() * width);
  for (std::int64_t column = 0; column < width; ++column) {
    with_part(pack.results[column + 1].first, [&]<class Part>(Part) {
      const Part* values = parts_of<Part>(results[column + 1]).data() + rows.begin;
      for (std::int64_t i = 0; i < rows.size(); ++i) candidates[i * width + column] = static_cast<double>(values[i]);
    });
  }
  return candidates;
}

}  // namespace

Junctions::Junctions(const Workload& work) : whole_(work.graph) {
  for (const Junction& junction : work.junctions) {
    State& state = states_.emplace_back(State{junction, {0, junction.tap_count() - 1}});
    for (const int slot : junction.all_slots()) queues_.try_emplace(slot, row_bytes_of(whole_[whole_.inputs[slot]]));
    if (const std::optional<Sieve>& sieve = junction.sieve) {
      wf_sieve_run* run = sieve->table.begin(sieve->settings.data(), static_cast<std::int32_t>(sieve->settings.size()));
      if (run == nullptr) sieve_failed(junction);
      state.sieve = {run, sieve->table.end};
    } else if (junction.kind == Junction::Kind::excerpt) {
      state.size = length_of(whole_[whole_.inputs[junction.slots[0]]], 1);
      state.signal.emplace(queue(junction.slots[0]).row_bytes() / state.size);
    }
  }
}

void Junctions::take_packed(int tap, const Node& pack, Range range, std::span<const ConstHostSpan> results) {
  State& state = states_[junction_of(tap)];
  const Junction& junction = state.junction;
  const std::int64_t count = parts_of<std::int64_t>(results[0]).front();
  const std::span<const std::int64_t> places = parts_of<std::int64_t>(results[1]).first(count);
  if (state.sieve) {
    std::int64_t done = 0;
    do {
      const Range rows{done, std::min(done + candidates_at_once, count)};
      std::vector<double> candidates = candidates_in(pack, results, rows);
      for (std::size_t i = 0; i < candidates.size(); i += results.size() - 1)
        candidates[i] += static_cast<double>(range.begin);
      state.reached = rows.end < count ? range.begin + places[rows.end] : range.end;
      sift(state, candidates, rows.size(), false);
      done = rows.end;
    } while (done < count);
    return;
  }
  for (std::size_t i = 0; i < junction.slots.size(); ++i) queue(junction.slots[i]).push(count, results[i + 2].data());
  if (!junction.places_slot) return;
  std::vector<double> whole(count);
  std::ranges::transform(places, whole.begin(), [&](auto place) { return static_cast<double>(range.begin + place); });
  queue(*junction.places_slot).push(count, std::as_bytes(std::span(whole)).data());
}

void Junctions::sift(State& state, std::span<const double> candidates, std::int64_t count, bool last) {
  const double* events = nullptr;
  std::int64_t found = 0;
  const auto take = state.junction.sieve->table.take;
  if (take(state.sieve.get(), candidates.data(), count, state.reached, last ? 1 : 0, &events, &found) != WF_OK)
    sieve_failed(state.junction);
  if (found > 0) queue(state.junction.slots[0]).push(found, reinterpret_cast<const std::byte*>(events));
}

void Junctions::take_piece(int tap, Range range, ConstHostSpan rows) {
  State& state = states_[junction_of(tap)];
  RowQueue& signal = *state.signal;
  if (tap == tap_slot(junction_of(tap), 0)) {
    std::int64_t first = signal.held().end;
    if (state.open_taps.contains(1))
      first = state.junction.piped ? first - remembered_bytes / std::max<std::int64_t>(signal.row_bytes(), 1) : 0;
    for (const std::int64_t start : state.starts) first = std::min(first, start);
    signal.forget_before(first);
    signal.push(range.size(), rows.data());
  } else {
    for (const double start : parts_of<double>(rows))
      state.starts.push_back(std::abs(start) < 0x1p60 ? static_cast<std::int64_t>(std::floor(start)) : -state.size);
  }
  cut_excerpts(state);
}

void Junctions::cut_excerpts(State& state) {
  const RowQueue& signal = *state.signal;
  RowQueue& events = queue(state.junction.slots[0]);
  std::vector<std::byte> excerpt;
  for (; !state.starts.empty(); state.starts.pop_front()) {
    const Range wanted{state.starts.front(), state.starts.front() + state.size};
    if (wanted.end > signal.held().end && state.open_taps.contains(0)) return;
    const Range inside = overlap(wanted, {0, signal.held().end});
    if (!inside.empty() && inside.begin < signal.held().begin) {
      const StageLabel& stage = state.junction.stage;
      throw Error(Fault::running,
                  fmt::format("'{}' needs sample {}, but only the last {} of a pipe are kept", stage.name, inside.begin,
                              format_bytes(remembered_bytes)),
                  "read from a file, or find events that are certain sooner", stage.location);
    }
    excerpt.assign(events.row_bytes(), std::byte{});
    if (!inside.empty()) signal.copy(inside, excerpt.data() + (inside.begin - wanted.begin) * signal.row_bytes());
    events.push(1, excerpt.data());
  }
}

void Junctions::end(int tap) {
  State& state = states_[junction_of(tap)];
  state.open_taps.erase(tap - tap_slot(junction_of(tap), 0));
  if (state.signal) cut_excerpts(state);
  if (!state.open_taps.empty()) return;
  if (state.sieve) sift(state, {}, 0, true);
  const std::vector<int> slots = state.junction.all_slots();
  ended_.insert(slots.begin(), slots.end());
  const auto [length, added] = lengths_.emplace(state.junction.symbol, queue(slots.front()).held().end);
  if (added) whole_ = bind_events(whole_, length->first, length->second);
}

std::map<int, HostBuffer> Junctions::settle(Workload& work) {
  for (const auto& [symbol, count] : lengths_) {
    if ((std::exchange(settled_, settled_ | only(symbol)) & only(symbol)) == 0)
      work.graph = bind_events(work.graph, symbol, count);
  }
  const std::vector<bool> needed = find_needed(work.graph);
  std::map<int, HostBuffer> arrays;
  for (const int slot : ended_) {
    if (work.pending.erase(slot) == 0) continue;
    if (needed[work.graph.inputs[slot]]) arrays.emplace(slot, queue(slot).all());
    queues_.erase(slot);
  }
  return arrays;
}

}  // namespace wavefuse::core
