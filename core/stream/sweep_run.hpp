// One pass over the data, a round of chunks at a time. A whole run is a pass of one chunk.
#pragma once

#include <deque>
#include <future>

#include "cluster/rounds.hpp"
#include "passes/split/chunker.hpp"
#include "passes/split/plan_sweeps.hpp"
#include "stream/device_results.hpp"
#include "stream/lane.hpp"
#include "stream/products.hpp"

namespace wavefuse::core {

// What all of a run's passes work with.
struct SweepContext {
  const RunOptions& options;
  const Cluster& cluster;
  Feeds& feeds;
  Outputs& outputs;
  Junctions& junctions;
  Warn warn;
  Monitor& monitor;
  std::optional<DeviceResults>& resident;  // once a program has pushed blocks in the device's memory
};

struct Pass {
  PlannedSweep planned;
  std::string activity;
  // Around a spread transform the chunks are given, one for each GPU's share of it.
  SpreadTransform* transform = nullptr;
  std::vector<Chunk> shares;
  void (SpreadTransform::*first)() = nullptr;  // what is done to the shares before the pass
};

// Chunks go to the devices and processes in turn. Results are taken in order, so they do not depend on how many there
// are. A sweep that carries state stays on the first.
class SweepRun {
 public:
  SweepRun(Pass pass, const SweepContext& context);

  // Compiles and allocates for the first steps, for a source that will not wait meanwhile.
  void prepare();
  // Waits for what the next step needs of a pipe. False if the pass is done, or if nothing that was pushed is left.
  bool await_input();
  void step();
  // Goes on with a like sweep, from the same place and with the same state.
  void retune(PlannedSweep planned);
  void finish();

  bool is_whole() const { return sweep_->slot < 0; }
  // How much of the swept input has been taken in, and the first index of it that a later chunk may need.
  Range window() const { return {chunker_->first_needed(sweep_->slot), chunker_->position()}; }

 private:
  // A fault in one chunk breaks these for the next, which then stops too.
  struct Turns {
    std::future<void> previous_computed;
    std::shared_future<void> previous_taken;
    std::promise<void> computed;
  };
  struct UnderWay {
    Round round;  // kept only if there are other processes
    Lane* lane = nullptr;
    std::shared_future<void> task;
  };

  bool finished() const { return pass_.transform != nullptr ? rounds_ == pass_.shares.size() : chunker_->finished(); }
  void report_progress() const;
  bool await_samples();
  Round next_round();
  Lane& lane_for(std::size_t round);
  void launch(Chunk chunk, UnderWay& entry);
  void carry(Lane& lane, Turns turns, std::vector<Preview> previews);
  void finish_oldest();
  std::int64_t common_step(std::int64_t count) const;

  // In follow.cpp. All but the last are a follower's.
  bool sweeps_slot(int slot) const;
  void load_whole_inputs();
  void catch_up();
  void feed_followers();

  Pass pass_;
  SweepContext context_;
  std::unique_ptr<const Sweep> sweep_;
  std::unique_ptr<Chunker> chunker_;
  Products products_;
  RoundExchange exchange_;
  bool follows_;  // it goes along the events of another sweep
  bool serial_;
  bool open_;                           // the swept input's length is not known at the start
  std::optional<std::int64_t> length_;  // once it is
  std::int64_t position_ = 0;           // that the next step goes to
  std::size_t rounds_ = 0;
  std::deque<Worker> workers_;
  std::size_t most_lanes_;
  std::deque<Lane> lanes_;
  std::vector<std::unique_ptr<SweepRun>> followers_;
  bool followers_loaded_ = false;
  std::future<void> computed_;
  std::deque<UnderWay> under_way_;  // last, so that its threads end before what they use
};

}  // namespace wavefuse::core
