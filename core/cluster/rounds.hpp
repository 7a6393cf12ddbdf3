// A sweep goes in rounds, of one chunk for each process. Every process works out every chunk, so each knows what the
// others need and send without being told.
#pragma once

#include <map>
#include <set>

#include "cluster/held_array.hpp"
#include "passes/split/chunk.hpp"

namespace wavefuse::core {

using Round = std::vector<Chunk>;  // by process; the last ones may have none

// All processes call these together.
class RoundExchange {
 public:
  // `held` has the values of earlier sweeps, by input slot.
  RoundExchange(const ProcessTeam& team, std::map<int, HeldArray>& held) : team_(team), held_(held) {}

  // Brings each process what its chunk reads of those. `graph` is the sweep's.
  void fetch(const Round& round, const Graph& graph);

  // By process and then by output: the results that are here. They are this process's own, and for the first also all
  // that do not stay with their owner. They last until the next call.
  using Stays = std::function<bool(const Chunk::Output&)>;
  std::vector<std::vector<ConstHostSpan>> collect(const Round& round, const std::vector<ConstHostSpan>& own,
                                                  const Stays& stays);

 private:
  ProcessTeam team_;
  std::map<int, HeldArray>& held_;
  std::set<std::pair<int, int>> fetched_whole_;  // slot and process
  std::vector<HostBuffer> received_;
};

}  // namespace wavefuse::core
