// Takes the results of a sweep's chunks, in order.
#pragma once

#include "runtime/feeds.hpp"
#include "split/chunk.hpp"

namespace wavefuse::core {

// Where outputs go.
struct Outlets {
  // Gets `count` indices of an output's first axis, from `start`.
  std::function<void(int slot, std::int64_t start, std::int64_t count, ConstHostSpan data)> append;
  std::vector<bool> shared;  // by slot: whether each process appends what it computed

  // `node` gives the piece's shape.
  void put(int slot, std::int64_t start, const Node& node, ConstHostSpan data) const;
};

// Under MPI, collections and shared outputs stay where they were computed, and all else goes to process 0.
class Products {
 public:
  Products(const Sweep& sweep, const Outlets& outlets, Network* network);

  bool stays_with_owner(const Chunk::Output& output) const;
  // `results` has an entry for each of the chunk's outputs, which is empty where this process has no part in it.
  void take(const Chunk& chunk, int owner, const std::vector<ConstHostSpan>& results);
  // Hands on what was put together. `graph` is the sweep's, with its true lengths.
  void finish(const Graph& graph, Feeds& feeds);

 private:
  struct State {
    std::optional<HeldArray> array;
    std::vector<double> totals;
    std::vector<double> largest;  // of a search
  };

  bool takes(const Chunk::Output& output, int owner) const;
  bool is_first_process() const { return network_ == nullptr || network_->rank == 0; }
  HeldArray finish_partial(const Node& node, State& state) const;

  const Sweep& sweep_;
  const Outlets& outlets_;
  Network* network_;
  std::vector<State> states_;
};

}  // namespace wavefuse::core
