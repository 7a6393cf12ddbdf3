#include "stream/sweep_run.hpp"

#include <bit>
#include <limits>

namespace wavefuse::core {
namespace {

bool is_done(const std::shared_future<void>& task) {
  return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// Only a whole run is computed on the thread that drives it, which is the one that may report progress.
ExecuteOptions watching_loops(const SweepContext& context, bool is_whole) {
  ExecuteOptions options = context.options.execute;
  options.watch.warn = context.warn;
  options.watch.progress = [&run = context.options, is_whole](std::int64_t done, std::int64_t rounds) {
    run.cancellation->check();
    if (is_whole && rounds > 0) run.progress(fmt::format("round {} of {}", done, rounds), 0, 0);
  };
  return options;
}

}  // namespace

SweepRun::SweepRun(Pass pass, const SweepContext& context)
    : pass_(std::move(pass)),
      context_(context),
      sweep_(std::make_unique<Sweep>(std::move(pass_.planned.sweep))),
      chunker_(std::make_unique<Chunker>(*sweep_, pass_.planned.step)),
      products_(*sweep_, context.outputs, context.junctions, context.cluster),
      exchange_(context.cluster, context.feeds.held),
      follows_(sweep_->symbols() > only(pipe_symbol)),
      serial_(is_whole() || follows_ || sweep_->carries_state()),
      open_(sweep_->symbols() != 0) {
  if (pass_.transform != nullptr) serial_ = false;
  for (const auto& device : context.cluster.devices()) {
    if (workers_.empty() || !serial_)
      workers_.emplace_back(*device, context.feeds, watching_loops(context, is_whole()), context.warn);
  }
  // Plans that are kept for later runs would come on top of a cap.
  for (Worker& worker : workers_) worker.reuse = context.options.memory_bytes == 0 ? context.options.reuse : nullptr;
  if (follows_) workers_.front().junctions = &context.junctions;
  for (PlannedSweep& follower : pass_.planned.followers)
    followers_.push_back(std::make_unique<SweepRun>(Pass{std::move(follower)}, context));
  most_lanes_ = workers_.size() * pass_.planned.lanes;
  if (pass_.first != nullptr) (pass_.transform->*pass_.first)();
}

// Each length of chunk needs a plan, so blocks of changing lengths are cut into a few that come back.
std::int64_t SweepRun::common_step(std::int64_t count) const {
  const std::int64_t unit = count < sweep_->period ? 1 : sweep_->period;
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count / unit))) * unit;
}

void SweepRun::report_progress() const {
  if (pass_.transform != nullptr) return context_.options.progress(pass_.activity, 0, 0);
  if (is_whole()) return context_.options.progress("planning", 0, 0);
  const Node& input = chunker_->graph()[sweep_->graph.inputs[sweep_->slot]];
  const std::int64_t length = length_of(input, sweep_->axis());
  const std::int64_t index_bytes = length == 0 ? 0 : bytes_of(input) / length;
  context_.options.progress(pass_.activity, std::min(chunker_->position(), length) * index_bytes,
                            open_ ? 0 : length * index_bytes);
}

bool SweepRun::await_input() {
  for (auto& [slot, window] : context_.feeds.windows) {
    if (!sweep_->flows[sweep_->graph.inputs[slot]].streams() || pass_.transform != nullptr) continue;
    window.forget_before(finished() ? std::numeric_limits<std::int64_t>::max() : chunker_->first_needed(slot));
  }
  if (finished()) return false;
  context_.cluster.together([&] { report_progress(); });
  position_ = chunker_->next_position();
  const auto began = Monitor::Clock::now();
  const bool ready = !open_ || length_ || await_samples();
  context_.monitor.note_wait(began);
  context_.monitor.before_step(*sweep_, std::min(position_, length_.value_or(position_)));
  return ready;
}

// The inputs of open length advance together, and the run ends with the shortest.
bool SweepRun::await_samples() {
  std::int64_t reached = position_;
  bool ended = false;
  for (auto& [slot, window] : context_.feeds.windows) {
    if (!window.is_open()) continue;
    reached = window.reach(reached);
    ended = ended || window.ended();
  }
  if (reached == position_) return true;
  if (ended) {
    chunker_->end_at(length_.emplace(reached));
    return true;
  }
  const std::int64_t count = reached - chunker_->position();
  const bool steady = context_.feeds.windows.at(sweep_->slot).is_steady();
  position_ = steady ? reached : chunker_->position() + common_step(count);
  return count > 0;
}

Round SweepRun::next_round() {
  if (pass_.transform != nullptr) return {pass_.shares[rounds_]};
  Round round;
  do {
    if (std::optional<Chunk> chunk = chunker_->next(position_)) round.push_back(std::move(*chunk));
    position_ = chunker_->next_position();
  } while (!serial_ && !open_ && std::ssize(round) < context_.cluster.size() && !chunker_->finished());
  return round;
}

// Only this thread may use the network. It exchanges, while others read and compute later rounds.
void SweepRun::step() {
  const Cluster& cluster = context_.cluster;
  if (!std::exchange(followers_loaded_, true)) {
    for (const auto& follower : followers_) follower->load_whole_inputs();
  }
  Round round = next_round();
  if (round.empty()) return;
  while (under_way_.size() == most_lanes_ ||
         (cluster.is_alone() && !under_way_.empty() && is_done(under_way_[0].task))) {
    finish_oldest();
  }
  if (!cluster.is_alone()) exchange_.fetch(round, sweep_->graph);
  UnderWay entry{cluster.is_alone() ? Round() : round};
  cluster.together([&] {
    if (cluster.rank() < std::ssize(round)) launch(std::move(round[cluster.rank()]), entry);
  });
  under_way_.push_back(std::move(entry));
  ++rounds_;
  if (most_lanes_ == 1) finish_oldest();
}

Lane& SweepRun::lane_for(std::size_t round) {
  while (round % most_lanes_ >= lanes_.size()) {
    lanes_.emplace_back(workers_[lanes_.size() % workers_.size()], chunker_->graph(), !is_whole() && !follows_);
  }
  return lanes_[round % most_lanes_];
}

// The first chunk lacks history, so the second has another plan.
void SweepRun::prepare() {
  if (!open_) return;
  Chunker ahead = *chunker_;
  for (std::size_t round = 0; round < std::max<std::size_t>(most_lanes_, 2); ++round) {
    if (const std::optional<Chunk> chunk = ahead.next()) lane_for(round).prepare(*chunk);
  }
}

void SweepRun::launch(Chunk chunk, UnderWay& entry) {
  const std::size_t number = rounds_ % most_lanes_;
  Lane& lane = *(entry.lane = &lane_for(rounds_));
  std::vector<Preview> previews = context_.monitor.previews_for(chunk, *sweep_);
  std::vector<DeviceSpan> places;
  if (context_.resident && open_) {
    lane.use_stream(context_.resident->stream);
    context_.resident->awaited = true;
    places = context_.resident->place(chunk, *sweep_);
  }
  lane.load(std::move(chunk),
            pass_.transform != nullptr ? pass_.transform->share(static_cast<int>(number)) : DeviceSpan(), places);
  if (is_whole()) context_.options.progress(pass_.activity, 0, 0);
  Turns turns{std::move(computed_), under_way_.empty() ? std::shared_future<void>() : under_way_.back().task};
  computed_ = turns.computed.get_future();
  // Each chunk has a thread from its reading to its writing, so all the stages of different chunks overlap.
  const auto policy = most_lanes_ == 1 ? std::launch::deferred : std::launch::async;
  entry.task = std::async(policy, &SweepRun::carry, this, std::ref(lane), std::move(turns), std::move(previews));
}

void SweepRun::carry(Lane& lane, Turns turns, std::vector<Preview> previews) {
  lane.send();
  if (serial_ && turns.previous_computed.valid()) turns.previous_computed.get();
  Monitor& monitor = context_.monitor;
  const auto began = Monitor::Clock::now();
  if (const auto slowest = lane.start(!follows_ && monitor.wants_profile())) monitor.note_slowest("'" + *slowest + "'");
  // With one lane this is the driving thread, which would only wait for the device.
  if (most_lanes_ == 1 && !follows_ && workers_.front().device.info().target.own_memory) chunker_->look_ahead();
  lane.wait();
  monitor.note_computing(began);
  turns.computed.set_value();
  if (!context_.cluster.is_alone()) return;
  if (turns.previous_taken.valid()) turns.previous_taken.get();
  monitor.show(previews, lane.results());
  products_.take(lane.chunk(), 0, lane.results());
  feed_followers();
}

void SweepRun::finish_oldest() {
  const UnderWay oldest = std::move(under_way_.front());
  under_way_.pop_front();
  context_.cluster.together([&] {
    if (oldest.task.valid()) oldest.task.get();
  });
  if (context_.cluster.is_alone()) return;
  const auto results =
      exchange_.collect(oldest.round, oldest.lane != nullptr ? oldest.lane->results() : std::vector<ConstHostSpan>(),
                        [&](const Chunk::Output& output) { return products_.stays_with_owner(output); });
  context_.cluster.together([&] {
    for (int owner = 0; owner < std::ssize(results); ++owner)
      products_.take(oldest.round[owner], owner, results[owner]);
  });
}

void SweepRun::retune(PlannedSweep planned) {
  while (!under_way_.empty()) finish_oldest();
  for (std::size_t i = 0; i < followers_.size(); ++i) followers_[i]->retune(std::move(planned.followers.at(i)));
  followers_loaded_ = false;
  auto next_sweep = std::make_unique<Sweep>(std::move(planned.sweep));
  auto next_chunker = std::make_unique<Chunker>(*next_sweep, pass_.planned.step);
  const std::map<NodeId, NodeId> states = next_chunker->resume_from(*chunker_);
  if (length_) next_chunker->end_at(*length_);
  for (Worker& worker : workers_) worker.keep_only_states(states);
  products_.retune(*next_sweep);
  chunker_ = std::move(next_chunker);
  sweep_ = std::move(next_sweep);
}

void SweepRun::finish() {
  while (!under_way_.empty()) finish_oldest();
  for (int gpu = 0; gpu < std::ssize(lanes_); ++gpu) {
    if (const Allocation* spare = lanes_[gpu].spare()) pass_.transform->fill_share(gpu, spare->span());
  }
  context_.cluster.together([&] { products_.finish(chunker_->graph(), context_.feeds.held); });
  for (const auto& follower : followers_) {
    follower->catch_up();
    follower->finish();
  }
}

}  // namespace wavefuse::core
