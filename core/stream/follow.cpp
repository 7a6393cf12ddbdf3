// A pass's sweeps along the events that it finds. They run on the thread that takes each chunk's results, since the one
// that drives the pass may be waiting for a pipe.
#include <limits>

#include "ir/ops/input.hpp"
#include "stream/sweep_run.hpp"

namespace wavefuse::core {

bool SweepRun::sweeps_slot(int slot) const {
  return slot < std::ssize(sweep_->graph.inputs) && sweep_->flows[sweep_->graph.inputs[slot]].streams();
}

void SweepRun::load_whole_inputs() {
  Graph graph = sweep_->graph;
  graph.outputs.clear();
  for (const Product& product : sweep_->products) graph.outputs.push_back(product.node);
  const std::vector<bool> used = inputs_used(graph);
  for (int slot = 0; slot < std::ssize(used); ++slot) {
    if (used[slot] && !sweeps_slot(slot) && graph[graph.inputs[slot]].as<op::Input>() != nullptr)
      workers_.front().resident({Chunk::Input::Kind::whole, slot}, 0);
  }
}

void SweepRun::catch_up() {
  std::int64_t arrived = std::numeric_limits<std::int64_t>::max();
  bool ended = true;
  for (int slot = 0; slot < std::ssize(sweep_->graph.inputs); ++slot) {
    if (!sweeps_slot(slot)) continue;
    arrived = std::min(arrived, context_.junctions.queue(slot).held().end);
    ended = ended && context_.junctions.has_ended(slot);
  }
  if (ended && !length_) chunker_->end_at(length_.emplace(arrived));
  while (!finished()) {
    position_ = chunker_->next_position();
    if (!length_ && position_ > arrived) {
      if (arrived == chunker_->position()) return;
      position_ = chunker_->position() + common_step(arrived - chunker_->position());
    }
    step();
  }
}

void SweepRun::feed_followers() {
  for (const auto& follower : followers_) follower->catch_up();
  for (const int slot : pass_.planned.passing) {
    std::int64_t first = std::numeric_limits<std::int64_t>::max();
    for (const auto& follower : followers_) {
      if (follower->sweeps_slot(slot) && !follower->finished())
        first = std::min(first, follower->chunker_->first_needed(slot));
    }
    context_.junctions.queue(slot).forget_before(first);
  }
}

}  // namespace wavefuse::core
