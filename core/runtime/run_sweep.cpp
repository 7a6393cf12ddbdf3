#include "runtime/run_sweep.hpp"

#include <deque>
#include <future>
#include <set>

#include "runtime/lane.hpp"
#include "runtime/team.hpp"
#include "split/chunker.hpp"

namespace wavefuse::core {
namespace {

class SweepRun {
 public:
  SweepRun(const PlannedSweep& planned, const SweepContext& context, const std::string& activity)
      : sweep_(planned.sweep),
        context_(context),
        network_(context.options.network),
        activity_(activity),
        chunker_(sweep_, planned.step),
        products_(sweep_, context.append, network_),
        serial_(sweep_.carries_state()),
        lanes_each_(planned.lanes) {
    for (const auto& device : context.devices) {
      if (workers_.empty() || !serial_)
        workers_.emplace_back(*device, context.feeds, context.options.execute, context.warn);
    }
  }

  void run() {
    network_ == nullptr ? run_overlapped() : run_in_rounds();
    together(network_, [&] { products_.finish(chunker_.graph(), context_.feeds); });
  }

 private:
  std::optional<Chunk> next_chunk() {
    while (!chunker_.finished()) {
      if (sweep_.slot >= 0) advance_input();
      if (std::optional<Chunk> chunk = chunker_.next()) return chunk;
    }
    return std::nullopt;
  }

  void advance_input() {
    const NodeId input = sweep_.graph.inputs[sweep_.slot];
    const bool open = !sweep_.graph[input].shape[sweep_.axis()].known();
    const std::int64_t length = length_of(chunker_.graph()[input], sweep_.axis());
    const std::int64_t index_bytes = length == 0 ? 0 : bytes_of(chunker_.graph()[input]) / length;
    context_.options.progress(activity_, std::min(chunker_.position(), length) * index_bytes,
                              open ? 0 : length * index_bytes);

    ReadWindow* window = context_.feeds.window(sweep_.slot);
    if (window == nullptr) return;
    window->forget_before(chunker_.first_needed(sweep_.slot));
    if (!open || ended_) return;
    const std::int64_t reached = window->reach(chunker_.next_position());
    ended_ = reached < chunker_.next_position();
    if (ended_) chunker_.end_at(reached);
  }

  Lane& lane_for(std::size_t number) {
    number %= workers_.size() * lanes_each_;
    if (number == lanes_.size()) lanes_.emplace_back(workers_[number % workers_.size()], chunker_.graph());
    return lanes_[number];
  }

  // Each chunk has a thread from its reading to its writing, so all the stages of different chunks overlap.
  void run_overlapped() {
    std::deque<std::shared_future<void>> under_way;
    std::future<void> computed;
    for (std::size_t number = 0; std::optional<Chunk> chunk = next_chunk(); ++number) {
      const auto is_done = [](const auto& task) {
        return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      };
      while (under_way.size() == workers_.size() * lanes_each_ || (!under_way.empty() && is_done(under_way.front()))) {
        under_way.front().get();
        under_way.pop_front();
      }
      Lane& lane = lane_for(number);
      lane.load(std::move(*chunk));
      Turns turns{std::move(computed), under_way.empty() ? std::shared_future<void>() : under_way.back()};
      computed = turns.computed.get_future();
      under_way.push_back(std::async(std::launch::async, &SweepRun::carry, this, std::ref(lane), std::move(turns)));
    }
    for (const auto& task : under_way) task.get();
  }

  // A fault in one chunk breaks these for the next, which then stops too.
  struct Turns {
    std::future<void> previous_computed;
    std::shared_future<void> previous_taken;
    std::promise<void> computed;
  };

  void carry(Lane& lane, Turns turns) {
    lane.send();
    if (serial_ && turns.previous_computed.valid()) turns.previous_computed.get();
    lane.start();
    lane.wait();
    turns.computed.set_value();
    if (turns.previous_taken.valid()) turns.previous_taken.get();
    products_.take(lane.chunk(), 0, lane.results());
  }

  // Every process works out every chunk, so each knows what the others need and send without being told.
  void run_in_rounds() {
    for (;;) {
      std::vector<Chunk> round;
      while (std::ssize(round) < (serial_ ? 1 : network_->size)) {
        std::optional<Chunk> chunk = next_chunk();
        if (!chunk) break;
        round.push_back(std::move(*chunk));
      }
      if (round.empty()) return;

      fetch_held(round);
      std::vector<ConstHostSpan> results;
      together(network_, [&] {
        if (network_->rank >= std::ssize(round)) return;
        Lane& lane = lane_for(0);
        lane.load(round[network_->rank]);
        lane.run();
        results = lane.results();
      });
      for (int owner = 0; owner < std::ssize(round); ++owner) take_from(owner, round[owner], results);
    }
  }

  void fetch_held(const std::vector<Chunk>& round) {
    std::map<int, std::vector<std::optional<Box>>> wanted;
    for (int owner = 0; owner < std::ssize(round); ++owner) {
      for (const auto& [kind, slot, axis, range] : round[owner].inputs) {
        const bool whole = kind == Chunk::Input::Kind::whole;
        if ((!whole && kind != Chunk::Input::Kind::piece) || context_.feeds.held(slot) == nullptr) continue;
        if (whole && !fetched_whole_.emplace(slot, owner).second) continue;
        wanted[slot].resize(network_->size);
        wanted[slot][owner] = box_of(sweep_.graph[sweep_.graph.inputs[slot]], whole ? -1 : axis, range);
      }
    }
    for (const auto& [slot, boxes] : wanted) context_.feeds.held(slot)->fetch(boxes);
  }

  void take_from(int owner, const Chunk& chunk, const std::vector<ConstHostSpan>& own_results) {
    std::vector<ConstHostSpan> results =
        network_->rank == owner ? own_results : std::vector<ConstHostSpan>(chunk.outputs.size());
    std::vector<HostBuffer> received;
    for (std::size_t i = 0; i < results.size() && owner != 0; ++i) {
      if (products_.stays_with_owner(chunk.outputs[i])) continue;
      std::vector<ConstHostSpan> to(network_->size);
      std::vector<HostSpan> from(network_->size);
      if (network_->rank == owner) to[0] = results[i];
      if (network_->rank == 0)
        results[i] = from[owner] = received.emplace_back(bytes_of(chunk.graph[chunk.graph.outputs[i]])).span();
      network_->exchange(to, from);
    }
    together(network_, [&] { products_.take(chunk, owner, results); });
  }

  const Sweep& sweep_;
  const SweepContext& context_;
  Network* network_;
  const std::string& activity_;
  Chunker chunker_;
  Products products_;
  bool serial_;
  bool ended_ = false;
  std::size_t lanes_each_;
  std::deque<Worker> workers_;
  std::deque<Lane> lanes_;
  std::set<std::pair<int, int>> fetched_whole_;  // slot and process
};

}  // namespace

void run_sweep(const PlannedSweep& planned, const SweepContext& context, const std::string& activity) {
  SweepRun(planned, context, activity).run();
}

}  // namespace wavefuse::core
