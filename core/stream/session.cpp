#include "stream/session.hpp"

#include <fmt/core.h>

#include <limits>

#include "cluster/agreement.hpp"
#include "frontend/config/text.hpp"
#include "stream/live_parameters.hpp"
#include "stream/retune.hpp"
#include "stream/reuse.hpp"

namespace wavefuse::core {
namespace {

// Progress is reported between any two chunks or pieces of a file, which is also when a run can stop.
RunOptions checking_for_cancel(RunOptions options) {
  options.progress = [report = std::move(options.progress), cancellation = options.cancellation](auto... update) {
    report(update...);
    cancellation->check();
  };
  return options;
}

// What changes how a run is planned or what it gives.
std::map<std::string, std::string> settings_of(const RunOptions& options) {
  const auto amount = [](std::int64_t value) { return value == 0 ? "none" : std::to_string(value); };
  return {{"--chunk", amount(options.chunk)},
          {"--memory", amount(options.memory_bytes)},
          {"--no-fuse", options.execute.fuse ? "off" : "on"},
          {"--verify", options.verify ? "on" : "off"}};
}

bool needs_start(const InputSource& source) { return source.file && source.file->is_tunable(); }

}  // namespace

Session::Session(Job job, RunOptions options)
    : job_(std::move(job)),
      options_(checking_for_cancel(std::move(options))),
      watch_(*options_.cancellation, job_.sources()) {
  check_agreement(options_.team, job_, settings_of(options_));
  if (options_.watcher && !options_.team.is_alone()) reject("a run on several processes cannot be watched");
  if (options_.watcher && options_.chunk == 0) options_.chunk = playing_chunk(job_);
  plan();
  cluster_->together([&] { options_.started(cluster_->info()); });
  feeds_.emplace(job_.sources(), options_.progress);
  monitor_.emplace(job_, planned_.description, options_);
  outputs_.emplace(std::move(planned_.description.sinks), *cluster_, options_, *monitor_, job_.recipe().warn);
  for (const OutputEntry& output : job_.recipe().config.outputs) {
    const std::string path = job_.destination(output).path;
    if (!scheme_of(path).empty() && !options_.keep_outputs) options_.opened(output.name, path);
  }
  junctions_.emplace(planned_.events);
  if (planned_.spread) transform_ = cluster_->spread(planned_.spread->shape);
  // Only a schedule that splits is needed again, by `set`.
  transform_ ? queue_spread(*planned_.spread)
             : queue(planned_.schedule.splits() ? planned_.schedule : std::exchange(planned_.schedule, {}));
  oscillators_ = planned_.description.oscillators;
  if (options_.verify || std::ranges::none_of(job_.sources(), needs_start)) return;
  if (!passes_.empty()) next_pass().prepare();
  start_sources();
}

// The config's faults come before a device's, which is also slow to open.
void Session::plan() {
  const DescribeOptions how{.keep = options_.keep_outputs};
  const bool learns_length = options_.verify && job_.has_open_length();
  std::optional<Description> description;
  options_.team.together([&] { learns_length ? job_.recipe().check_names() : void(description = job_.describe(how)); });
  cluster_ = options_.reuse != nullptr
                 ? options_.reuse->cluster
                 : std::make_shared<Cluster>(options_.team, options_.device, options_.threads, job_.recipe().warn);
  cluster_->together([&] {
    if (options_.verify) start_sources();
    // The reference needs every input whole.
    for (InputSource& source : job_.sources()) {
      if (options_.verify) load_source(source, *cluster_->devices().front(), options_.progress);
    }
    planned_ =
        schedule_job(job_, description ? std::move(*description) : job_.describe(how), options_, cluster_->capacity());
    check_live(job_, options_, cluster_->capacity().target);
  });
}

void Session::start_sources() {
  for (const InputSource& source : job_.sources()) {
    if (!needs_start(source)) continue;
    at_location(source.location, [&] { source.file->tune(source.tuning()); });
    options_.opened(source.name, source.origin);
  }
}

void Session::queue_spread(const SpreadPlan& plan) {
  const auto add = [&](const SharedSweep& shared, void (SpreadTransform::*first)()) {
    passes_.push_back({{shared.sweep}, "running", transform_.get(), shared.chunks, first});
  };
  add(plan.before, nullptr);
  add(plan.between, &SpreadTransform::forward);
  if (plan.after) add(*plan.after, &SpreadTransform::inverse);
  queue(plan.rest);
}

void Session::queue(Schedule schedule, std::size_t first) {
  later_ = std::move(schedule.later);
  const auto count = std::ranges::count_if(schedule.sweeps, [](const auto& each) { return each.sweep.slot >= 0; });
  for (std::size_t i = first; i < schedule.sweeps.size(); ++i) {
    const bool numbered = count > 1 && schedule.sweeps[i].sweep.slot >= 0;
    passes_.push_back(
        {std::move(schedule.sweeps[i]), numbered ? fmt::format("pass {} of {}", i + 1, count) : "running"});
  }
}

void Session::queue_later() {
  Workload rest = *std::exchange(later_, std::nullopt);
  if (rest.output_slots.empty()) return;
  if (planned_.pipe >= 0) {
    constexpr std::int64_t end = std::numeric_limits<std::int64_t>::max();
    std::int64_t length = needs_length(rest.graph) ? end : 0;
    for (auto& [slot, window] : feeds_->windows) {
      if (!window.is_open()) continue;
      window.forget_before(end);
      if (window.ended()) length = window.reach(length);
    }
    length = feeds_->windows.at(planned_.pipe).reach(length);
    rest.graph = bind_length(std::move(rest.graph), length, only(pipe_symbol));
  }
  for (auto& [slot, events] : junctions_->settle(rest)) {
    const Node& node = rest.graph[rest.graph.inputs[slot]];
    feeds_->held.insert_or_assign(slot, HeldArray(node, std::make_shared<HostBuffer>(std::move(events))));
  }
  Schedule schedule = plan_sweeps(std::move(rest), planned_.options);
  check_memory(schedule, planned_.description.graph, options_);
  queue(std::move(schedule));
}

SweepRun& Session::next_pass() {
  Pass pass = std::move(passes_.front());
  passes_.pop_front();
  if (pass.transform == nullptr) {
    transform_.reset();
    const std::vector<bool> used = inputs_used(pass.planned.sweep.graph);
    std::erase_if(feeds_->held, [&](const auto& entry) { return !used[entry.first]; });
  }
  return current_.emplace(std::move(pass), SweepContext{options_, *cluster_, *feeds_, *outputs_, *junctions_,
                                                        job_.recipe().warn, *monitor_, resident_});
}

// Takes the first pass as far as its input goes.
void Session::advance() {
  if (!current_) next_pass();
  while (current_->await_input()) {
    apply_change();
    current_->step();
  }
}

// After a fault, chunks are missing, so nothing more may be done.
void Session::drive(const std::function<void()>& work) {
  if (std::exchange(over_, true)) reject("this run has finished or failed", "start another");
  work();
  over_ = false;
}

void Session::check_blocks(const std::map<int, std::size_t>& bytes, bool on_device) {
  std::optional<std::int64_t> length;
  for (int slot = 0; slot < std::ssize(job_.sources()); ++slot) {
    const InputSource& source = job_.sources()[slot];
    if (source.pushed != bytes.contains(slot)) {
      reject(fmt::format(fmt::runtime(source.pushed ? "'{}' needs a block too" : "'{}' takes no blocks"), source.name));
    }
    if (!source.pushed) continue;
    const std::int64_t own = feeds_->windows.at(slot).length_of(bytes.at(slot));
    if (own != length.value_or(own)) {
      reject(fmt::format("the block for '{}' has {} samples, and the one before it {}", source.name, own, *length));
    }
    length = own;
  }
  if (!length) reject("this run has no input that takes blocks");
  if (blocks_on_device_.value_or(on_device) != on_device) {
    reject(fmt::format("this run's blocks are in {} memory, as its first was", on_device ? "host" : "device"));
  }
  blocks_on_device_ = on_device;
}

void Session::push(const std::map<int, ConstHostSpan>& blocks) {
  std::map<int, std::size_t> bytes;
  for (const auto& [slot, block] : blocks) bytes[slot] = block.size();
  check_blocks(bytes, false);
  drive([&] {
    for (const auto& [slot, block] : blocks) feeds_->windows.at(slot).push(block);
    advance();
  });
}

void Session::push_on_device(const std::map<int, DeviceSpan>& blocks, Stream stream) {
  std::map<int, std::size_t> bytes;
  for (const auto& [slot, block] : blocks) bytes[slot] = block.bytes();
  check_blocks(bytes, true);
  drive([&] {
    Device& device = *cluster_->devices().front();
    if (!resident_) resident_.emplace(device);
    resident_->stream = stream;
    resident_->awaited = false;
    for (const auto& [slot, block] : blocks) feeds_->windows.at(slot).push(block, device, stream);
    advance();
    if (!resident_->awaited) device.synchronize(stream);
  });
}

std::optional<DeviceArray> Session::with_resident(int output, const HostArray& from_host) {
  return resident_ ? std::optional(resident_->take(output, outputs_->sink(output), from_host)) : std::nullopt;
}

JobSchedule Session::schedule(const Job& job) const {
  return schedule_job(job, job.describe({.keep = options_.keep_outputs}), options_, cluster_->capacity());
}

void Session::set(const Overrides& changes) {
  const std::lock_guard one_at_a_time(setting_);
  check_listed(job_.recipe().config, changes);
  check_retunable(planned_, options_);
  Overrides all = changes;
  all.insert(changes_.begin(), changes_.end());
  Job job = job_.with_params(all);
  live_parameters(job.recipe().config);
  JobSchedule planned = schedule(job);
  check_alike(planned_, planned, changes);
  changes_ = std::move(all);
  const std::lock_guard lock(staging_);
  staged_.emplace(Change{std::move(job), std::move(planned)});
}

void Session::apply_change() {
  if (current_->is_whole()) return;
  std::unique_lock lock(staging_);
  std::optional<Change> change = std::exchange(staged_, std::nullopt);
  lock.unlock();
  if (!change) return;
  // Only now is it known where the change falls.
  oscillators_ = carry_phases(std::move(oscillators_), change->job, change->planned, current_->window());
  if (std::ranges::any_of(oscillators_, [](const Oscillator& each) { return each.stretches.back().start != 0; })) {
    change->job.continue_phases(oscillators_);
    change->planned = schedule(change->job);
  }
  current_->retune(std::move(change->planned.schedule.sweeps.front()));
  for (std::size_t slot = 0; slot < job_.sources().size(); ++slot) {
    const InputSource& source = change->job.sources()[slot];
    if (source.stored) job_.sources()[slot].stored = source.stored;
    if (source.file) source.file->tune(source.tuning());
  }
  passes_.clear();
  queue(std::move(change->planned.schedule), 1);
}

RunReport Session::finish() {
  drive([&] {
    for (auto& each : feeds_->windows) each.second.close();
    while (current_ || !passes_.empty()) {
      advance();
      current_->finish();
      current_.reset();
      if (passes_.empty() && later_) queue_later();
    }
  });
  over_ = true;
  monitor_->finish();
  RunReport report = outputs_->finish(job_, planned_.description.graph);
  for (const InputSource& source : job_.sources()) {
    const Losses losses = source.file ? source.file->losses() : Losses();
    if (losses.samples() == 0) continue;
    report.lost_samples += losses.samples();
    job_.recipe().warn(fmt::format("in all, {} samples of '{}' were lost, in {} gap{}", losses.samples(), source.name,
                                   losses.gap_count(), losses.gap_count() == 1 ? "" : "s"),
                       {});
  }
  return report;
}

}  // namespace wavefuse::core
