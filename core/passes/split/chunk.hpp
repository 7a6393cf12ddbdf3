// One step of a sweep, as an ordinary graph. Where it lies in the stream is data, so like steps share one plan.
#pragma once

#include "split/needs.hpp"

namespace wavefuse::core {

struct Chunk {
  struct Input {
    enum class Kind : std::uint8_t {
      piece,    // `range` along `axis` of the sweep's input `id`
      whole,    // all of that input
      offsets,  // the chunk's `offsets`
      share,    // a piece that is already on the device, as part of a spread transform
      state     // that of the scan `id`: zeros before the first chunk, and then as the last one left it
    };
    Kind kind;
    int id = 0;
    int axis = 0;
    Range range;
  };
  struct Output {
    static constexpr int discarded = -1;  // it is only there to make a scan advance
    static constexpr int to_share = -2;   // it stays on the device, for a spread transform
    int product;                          // or one of those
    Range range;
  };

  Graph graph;
  std::vector<Input> inputs;    // by the graph's slots
  std::vector<Output> outputs;  // likewise; a search has two in a row
  std::vector<double> offsets;
  // Where each custom operation's piece starts, and the place from which this graph's nodes read that.
  std::vector<std::int64_t> custom_offsets;
  std::vector<std::shared_ptr<std::int64_t>> custom_offset_places;
  // Chunks of one sweep that have the same signature have the same graph.
  std::vector<std::int64_t> signature;

  // If it both reads and writes a share: the slots of that input and that output.
  std::optional<std::pair<int, int>> share_slots() const;
};

// `graph` is the sweep's, with its lengths known. `checkpoints` says where each scan is to leave its state.
Chunk make_chunk(const Sweep& sweep, const Graph& graph, const std::vector<Range>& ranges,
                 const std::vector<Need>& needs, const std::map<NodeId, std::int64_t>& checkpoints);

}  // namespace wavefuse::core
