// Takes the results of a sweep's chunks, in order.
#pragma once

#include "runtime/feeds.hpp"
#include "split/chunk.hpp"

namespace wavefuse::core {

// Gets `count` more indices of an output's first axis.
using Append = std::function<void(int slot, std::int64_t count, ConstHostSpan data)>;

// Gives all of an array to `append`, in pieces.
void append_whole(const Append& append, int slot, const Node& node, ConstHostSpan data);

// Under MPI, collections stay where they were computed and all else goes to process 0.
class Products {
 public:
  Products(const Sweep& sweep, Append append, Network* network);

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

  bool is_first_process() const { return network_ == nullptr || network_->rank == 0; }
  HeldArray finish_partial(const Node& node, State& state) const;

  const Sweep& sweep_;
  Append append_;
  Network* network_;
  std::vector<State> states_;
};

}  // namespace wavefuse::core
