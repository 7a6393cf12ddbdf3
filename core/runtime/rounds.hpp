// Under MPI a sweep goes in rounds, of one chunk for each process. Every process works out every chunk, so each knows
// what the others need and send without being told.
#pragma once

#include <set>

#include "runtime/products.hpp"

namespace wavefuse::core {

using Round = std::vector<Chunk>;  // by process; the last ones may have none

// All processes call these together.
class RoundExchange {
 public:
  RoundExchange(Network& network, const Sweep& sweep, Feeds& feeds, Products& products)
      : network_(network), sweep_(sweep), feeds_(feeds), products_(products) {}

  // Brings each process what its chunk reads of earlier sweeps' values.
  void fetch(const Round& round);
  // Gives each result to the products of the process that takes it.
  void deliver(const Round& round, const std::vector<ConstHostSpan>& own_results);

 private:
  std::vector<ConstHostSpan> received(int owner, const Chunk& chunk, std::vector<ConstHostSpan> results,
                                      std::vector<HostBuffer>& buffers);

  Network& network_;
  const Sweep& sweep_;
  Feeds& feeds_;
  Products& products_;
  std::set<std::pair<int, int>> fetched_whole_;  // slot and process
};

}  // namespace wavefuse::core
