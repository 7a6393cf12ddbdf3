// The host's part in finding events: it takes the pieces of each junction's taps, in order, and fills its slots.
#pragma once

#include <map>
#include <span>

#include "exec/row_queue.hpp"
#include "passes/workload.hpp"

namespace wavefuse::core {

// One thread at a time may use it.
class Junctions {
 public:
  // `work` is all of a run's.
  explicit Junctions(const Workload& work);

  // The results of `pack` for a range of its arguments. They may be longer than their count.
  void take_packed(int tap, const Node& pack, Range range, std::span<const ConstHostSpan> results);
  void take_piece(int tap, Range range, ConstHostSpan rows);
  // Rejects a number of events that a later stage cannot take.
  void end(int tap);

  RowQueue& queue(int slot) { return queues_.at(slot); }
  bool has_ended(int slot) const { return ended_.contains(slot); }
  // Gives the work the lengths that have become known, and hands over, by slot, those of its events that have ended.
  std::map<int, HostBuffer> settle(Workload& work);

 private:
  struct State {
    Junction junction;
    std::set<int> open_taps;
    std::int64_t reached = 0;
    std::shared_ptr<wf_sieve_run> sieve;
    // Of an excerpt.
    std::optional<RowQueue> signal;
    std::deque<std::int64_t> starts;
    std::int64_t size = 0;
  };

  void sift(State& state, std::span<const double> candidates, std::int64_t count, bool last);
  void cut_excerpts(State& state);

  Graph whole_;  // with the lengths that are known
  std::vector<State> states_;
  std::map<int, RowQueue> queues_;
  std::set<int> ended_;
  std::map<Symbol, std::int64_t> lengths_;
  Symbols settled_ = 0;
};

}  // namespace wavefuse::core
