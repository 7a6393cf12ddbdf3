#pragma once

#include "passes/split/chunk.hpp"

namespace wavefuse::core {

// Walks a sweep from start to end. Each step takes in more of the swept input, and computes whatever that completes.
// History is read or computed again, so only scans carry anything from one chunk to the next.
class Chunker {
 public:
  // `step` counts indices of the swept input. The sweep must outlive this.
  Chunker(const Sweep& sweep, std::int64_t step);

  bool finished() const;
  // How much of the swept input the next step takes to exist. If an open length is less, call `end_at` first.
  std::int64_t next_position() const;
  void end_at(std::int64_t length);
  // None if this step completes nothing.
  std::optional<Chunk> next() { return next(next_position()); }
  // A shorter step, to a position from the present one up to `next_position`.
  std::optional<Chunk> next(std::int64_t position);
  // For a caller with time to spare. If the last two steps were equal, it works out a third, which `next` may then
  // take.
  void look_ahead();

  // These two take a chunker of a like sweep, whose nodes may be numbered differently. Its states pair off in order.
  // Whether both have computed as much, and will need as much again.
  bool stands_with(const Chunker& other) const;
  // Takes the other's place in the stream. Gives the id here of each of its states.
  std::map<NodeId, NodeId> resume_from(const Chunker& other);

  // With its lengths known, though an open one is only a stand-in.
  const Graph& graph() const { return graph_; }
  std::int64_t position() const { return at_.position; }
  // No later chunk reads a streaming input before this index.
  std::int64_t first_needed(int slot) const;

 private:
  struct Progress {
    std::int64_t position = 0;
    std::int64_t last_step = 0;
    bool steady = false;  // the step before was as long
    bool behind = false;  // the last step left ready work undone
    std::vector<std::int64_t> done;
    std::map<NodeId, std::int64_t> checkpoints;
    std::vector<Need> future;
  };
  struct Ahead {
    Progress progress;
    std::optional<Chunk> chunk;
  };

  std::int64_t length(const Product& product) const;
  std::vector<std::int64_t> find_ready() const;
  std::int64_t most_at_once(const Product& product) const;

  const Sweep& sweep_;
  Graph graph_;
  std::int64_t step_;
  std::int64_t first_step_;
  bool open_ = false;
  std::int64_t assumed_length_ = distant_length;
  Progress at_;
  std::optional<Ahead> ahead_;
};

}  // namespace wavefuse::core
