#include "runtime/run_sweep.hpp"

#include <deque>
#include <future>

#include "runtime/lane.hpp"
#include "runtime/rounds.hpp"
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
        products_(sweep_, context.outlets, network_),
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
    while (number >= lanes_.size()) lanes_.emplace_back(workers_[lanes_.size() % workers_.size()], chunker_.graph());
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

  void compute(Lane& lane, Turns& turns) const {
    lane.send();
    if (serial_ && turns.previous_computed.valid()) turns.previous_computed.get();
    lane.start();
    lane.wait();
    turns.computed.set_value();
  }

  void carry(Lane& lane, Turns turns) {
    compute(lane, turns);
    if (turns.previous_taken.valid()) turns.previous_taken.get();
    products_.take(lane.chunk(), 0, lane.results());
  }

  Round next_round() {
    Round round;
    while (std::ssize(round) < (serial_ ? 1 : network_->size)) {
      std::optional<Chunk> chunk = next_chunk();
      if (!chunk) break;
      round.push_back(std::move(*chunk));
    }
    return round;
  }

  // Only this thread may use the network. It exchanges and writes, while others read and compute later rounds.
  void run_in_rounds() {
    RoundExchange exchange(*network_, sweep_, context_.feeds, products_);
    std::deque<std::pair<Round, std::future<std::vector<ConstHostSpan>>>> under_way;
    std::future<void> computed;
    const auto finish_oldest = [&] {
      std::vector<ConstHostSpan> results;
      together(network_, [&] {
        if (under_way.front().second.valid()) results = under_way.front().second.get();
      });
      exchange.deliver(under_way.front().first, results);
      under_way.pop_front();
    };

    for (std::size_t number = 0;; ++number) {
      Round round;
      together(network_, [&] { round = next_round(); });
      if (round.empty()) break;
      if (under_way.size() == lanes_each_) finish_oldest();
      exchange.fetch(round);
      auto& started = under_way.emplace_back(std::move(round), std::future<std::vector<ConstHostSpan>>());
      together(network_, [&] {
        if (network_->rank >= std::ssize(started.first)) return;
        Lane& lane = lane_for(number);
        lane.load(started.first[network_->rank]);
        Turns turns{std::move(computed)};
        computed = turns.computed.get_future();
        const auto work = [this, &lane](Turns own) {
          compute(lane, own);
          return lane.results();
        };
        started.second = std::async(std::launch::async, work, std::move(turns));
      });
    }
    while (!under_way.empty()) finish_oldest();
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
};

}  // namespace

void run_sweep(const PlannedSweep& planned, const SweepContext& context, const std::string& activity) {
  SweepRun(planned, context, activity).run();
}

}  // namespace wavefuse::core
