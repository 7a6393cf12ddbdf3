// How a live run keeps time: its pace, its margin, and which step is too slow. It also tells a Watcher.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "stream/run_options.hpp"

namespace wavefuse::core {

// The chunk with which a job's files are played, or 0 if it has a live input or none with a rate.
std::int64_t playing_chunk(const Job& job);

class Monitor {
 public:
  using Clock = std::chrono::steady_clock;

  Monitor(const Job& job, const Description& description, const RunOptions& options);

  // Adds them to the chunk, if anyone watches.
  std::vector<Preview> previews_for(Chunk& chunk, const Sweep& sweep) const;
  void show(std::vector<Preview>& previews, const std::vector<ConstHostSpan>& results) const;

  // These are for the thread that drives the run. `position` is how far along the swept input the next step goes.
  void note_wait(Clock::time_point since) { waited_ += seconds_since(since); }
  void before_step(const Sweep& sweep, std::int64_t position);
  void finish();

  // These are for any thread.
  void note_computing(Clock::time_point since);
  void note_writing(int output, Clock::time_point since);
  // True once, when the pipeline has fallen behind. The run that is then timed names its slowest step.
  bool wants_profile() { return wants_profile_.exchange(false); }
  void note_slowest(std::string stages);

 private:
  static double seconds_since(Clock::time_point time) {
    return std::chrono::duration<double>(Clock::now() - time).count();
  }
  void pace(double seconds);
  void assess();
  void report();

  const Job& job_;
  const RunOptions& options_;
  bool live_;
  std::vector<bool> events_;        // by output
  std::vector<std::string> names_;  // by sink, of which annotations add some
  Status status_;
  std::optional<Clock::time_point> played_from_;
  std::int64_t lost_before_ = 0;
  std::atomic<bool> wants_profile_ = false;

  // Since the last assessment.
  Clock::time_point assessed_ = Clock::now();
  double assessed_seconds_ = 0;
  double waited_ = 0;
  std::mutex mutex_;  // for the rest
  double computing_ = 0;
  std::vector<double> writing_;
  std::string slowest_stages_;
};

}  // namespace wavefuse::core
