// One step of a sweep, as an ordinary graph. Where it lies in the stream is data, so like steps share one plan.
#pragma once

#include "passes/split/needs.hpp"

namespace wavefuse::core {

struct Chunk : Cut {
  struct Output {
    static constexpr int to_share = -2;  // it stays on the device, for a spread transform
    int product;                         // or that
    Range range;
    int count = -1;  // the slot of the output that says how many of its rows were written, if not all
  };

  std::vector<Output>
      outputs;  // by the graph's slots; a search or a pack has several in a row. None if it only advances a state

  // If it both reads and writes a share: the slots of that input and that output.
  std::optional<std::pair<int, int>> share_slots() const;
};

// `graph` is the sweep's, with its lengths known. `checkpoints` says where each node that carries state is to leave it.
Chunk make_chunk(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                 const std::vector<Need>& needs, const std::map<NodeId, std::int64_t>& checkpoints);

}  // namespace wavefuse::core
