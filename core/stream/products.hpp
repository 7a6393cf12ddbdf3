// Takes the results of a sweep's chunks, in order.
#pragma once

#include "cluster/held_array.hpp"
#include "exec/junctions.hpp"
#include "passes/split/chunk.hpp"
#include "stream/outputs.hpp"

namespace wavefuse::core {

// Among several processes, collections and shared outputs stay where they were computed, and all else goes to process
// 0.
class Products {
 public:
  Products(const Sweep& sweep, Outputs& outputs, Junctions& junctions, const ProcessTeam& team);

  bool stays_with_owner(const Chunk::Output& output) const;
  // `results` has an entry for each of the chunk's outputs, which is empty where this process has no part in it.
  void take(const Chunk& chunk, int owner, const std::vector<ConstHostSpan>& results);
  // Hands on what was put together. `graph` is the sweep's, with its true lengths.
  void finish(const Graph& graph, std::map<int, HeldArray>& held);
  // Goes on with a sweep that has the same products.
  void retune(const Sweep& sweep) { sweep_ = &sweep; }

 private:
  struct State {
    std::optional<HeldArray> array;
    std::vector<double> totals;
    std::vector<double> largest;  // of a search
  };

  bool takes(const Chunk::Output& output, int owner) const;
  HeldArray finish_partial(const Node& node, ReduceOp merge, State& state) const;

  const Sweep* sweep_;
  Outputs& outputs_;
  Junctions& junctions_;
  ProcessTeam team_;
  std::vector<State> states_;
};

}  // namespace wavefuse::core
