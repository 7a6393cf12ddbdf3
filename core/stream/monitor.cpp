#include "stream/monitor.hpp"

#include <fmt/core.h>

#include <numeric>
#include <thread>

namespace wavefuse::core {

std::int64_t playing_chunk(const Job& job) {
  if (job.has_open_length()) return 0;
  for (const InputSource& source : job.sources()) {
    if (const auto rate = source.rate())
      return static_cast<std::int64_t>(std::clamp(std::round(*rate / 20), 1.0, 0x1p40));
  }
  return 0;
}

Monitor::Monitor(const Job& job, const Description& description, const RunOptions& options)
    : job_(job),
      options_(options),
      live_(std::ranges::any_of(job.sources(), [](const InputSource& each) { return each.file && each.is_open(); })),
      writing_(description.sinks.size()) {
  for (const OutputSink& sink : description.sinks) names_.push_back(sink.name());
  for (const NodeId output : description.outputs)
    events_.push_back(symbols_of(description.graph[output].shape) > only(pipe_symbol));
}

std::vector<Preview> Monitor::previews_for(Chunk& chunk, const Sweep& sweep) const {
  return options_.watcher ? add_previews(chunk, sweep, events_) : std::vector<Preview>();
}

void Monitor::show(std::vector<Preview>& previews, const std::vector<ConstHostSpan>& results) const {
  if (!options_.watcher) return;
  fill_previews(previews, results);
  for (const Preview& each : previews) options_.watcher->preview(names_[each.output], each);
}

void Monitor::before_step(const Sweep& sweep, std::int64_t position) {
  if ((!live_ && !options_.watcher) || sweep.slot < 0 || sweep.slot >= std::ssize(job_.sources())) return;
  const InputSource& source = job_.sources()[sweep.slot];
  const std::optional<double> rate = source.rate();
  if (rate && source.layout.order[sweep.axis()] == source.layout.rank - 1) {
    const bool shows = std::ranges::count(sweep.products, Product::Kind::output, &Product::kind) > 0;
    const double seconds = static_cast<double>(position) / *rate;
    if (seconds < status_.seconds) played_from_.reset();  // another pass
    status_.seconds = seconds;
    if (!live_ && shows) pace(seconds);
  }
  constexpr double interval = 0.25;
  if (seconds_since(assessed_) >= interval) assess();
}

void Monitor::pace(double seconds) {
  const auto now = Clock::now();
  const auto played = std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  // After a stall it goes on from where it is, and does not rush.
  if (!played_from_ || *played_from_ + played < now - std::chrono::milliseconds(200)) played_from_ = now - played;
  std::this_thread::sleep_until(*played_from_ + played);
  note_wait(now);
}

void Monitor::assess() {
  const double wall = seconds_since(std::exchange(assessed_, Clock::now()));
  const double signal = status_.seconds - std::exchange(assessed_seconds_, status_.seconds);
  const bool behind = std::exchange(waited_, 0) < 0.25 * wall;
  {
    const std::lock_guard lock(mutex_);
    const auto slowest_output = std::ranges::max_element(writing_);
    const double writing = std::accumulate(writing_.begin(), writing_.end(), 0.0);
    status_.margin = 1 - std::max(computing_, writing) / (signal > 0 ? signal : wall);
    status_.slowest.clear();
    if (behind && writing > computing_) {
      status_.slowest = fmt::format("writing '{}'", names_[slowest_output - writing_.begin()]);
    } else if (behind) {
      status_.slowest = slowest_stages_;
      wants_profile_ = true;
    }
    computing_ = 0;
    std::ranges::fill(writing_, 0);
  }
  report();
}

void Monitor::report() {
  status_.lost_samples = 0;
  for (const InputSource& source : job_.sources())
    status_.lost_samples += source.file ? source.file->lost_samples() : 0;
  if (!status_.slowest.empty() && status_.lost_samples > std::exchange(lost_before_, status_.lost_samples)) {
    job_.recipe().warn("the pipeline is slower than its input, and its slowest step is " + status_.slowest, {});
  }
  if (options_.watcher) options_.watcher->status(status_);
}

void Monitor::finish() {
  if (live_ || options_.watcher) report();
}

void Monitor::note_computing(Clock::time_point since) {
  const std::lock_guard lock(mutex_);
  computing_ += seconds_since(since);
}

void Monitor::note_writing(int output, Clock::time_point since) {
  const std::lock_guard lock(mutex_);
  writing_.at(output) += seconds_since(since);
}

void Monitor::note_slowest(std::string stages) {
  const std::lock_guard lock(mutex_);
  slowest_stages_ = std::move(stages);
}

}  // namespace wavefuse::core
