#include "wavefuse/job.hpp"

#include <fmt/core.h>
#include <tuple>

#include "cluster/launcher.hpp"
#include "frontend/config/text.hpp"
#include "report/report.hpp"
#include "state.hpp"
#include "stream/each_file.hpp"
#include "stream/live_parameters.hpp"
#include "stream/session.hpp"

namespace wavefuse {

using Assignments = std::vector<std::pair<std::string, std::string>>;

struct Job::State {
  std::string path;
  std::optional<std::string> text;  // in place of the file's
  Options options;
  Assignments inputs;
  Assignments outputs;
  std::set<std::string> kept;
  core::RunOptions settings;
  bool joins = false;
  std::function<void(const RunStart&)> started;
  std::optional<double> duration;

  std::mutex mutex;  // for the rest
  core::Session* running = nullptr;
};

namespace {

template <class Entry>
std::map<std::string, std::string> by_name(const Assignments& given, const std::vector<Entry>& entries,
                                           std::string_view usage) {
  std::map<std::string, std::string> files;
  for (const auto& [name, file] : given) {
    if (file.empty() || (name.empty() && entries.size() != 1)) {
      core::reject(fmt::format("'{}' is not of the form {}", file, usage));
    }
    const auto [entry, added] = files.emplace(name.empty() ? entries.front().name : name, file);
    if (!added) core::reject(fmt::format("'{}' is given twice, as {}", entry->first, usage));
  }
  return files;
}

core::RunOptions settings_of(const Job::State& state) {
  core::RunOptions settings = state.settings;
  if (settings.chunk < 0 || settings.memory_bytes < 0) core::reject("a chunk's length or a cap on memory is negative");
  settings.device = core::parse_device(state.options.device);
  settings.threads = state.options.threads;
  settings.execute = execute_options(state.options);
  settings.execute.check_fit = true;
  return settings;
}

std::pair<std::shared_ptr<core::Recipe>, core::Replacements> load_job(const Job::State& state, const core::Warn& warn) {
  core::ConfigText text{state.text ? *state.text : core::read_config_bytes(state.path), state.path,
                        state.options.params};
  auto recipe = std::make_shared<core::Recipe>(std::move(text), state.options.plugins, warn);
  core::Replacements replacements{.outputs = by_name(state.outputs, recipe->config.outputs, "-o NAME=FILE"),
                                  .kept = state.kept,
                                  .duration = state.duration};
  for (const auto& [name, file] : by_name(state.inputs, recipe->config.inputs, "-i NAME=FILE")) {
    replacements.inputs[name].file = file;
  }
  return {std::move(recipe), std::move(replacements)};
}

core::Job open_job(const Job::State& state, const core::Warn& warn) {
  return std::make_from_tuple<core::Job>(load_job(state, warn));
}

template <class Describe>
std::string described(const Job::State& state, const Describe& describe) {
  return translating_errors([&] {
    const core::RunOptions settings = settings_of(state);
    core::Job job = open_job(state, warnings_to(state.options));
    return describe(job, settings);
  });
}

RunReport public_report(const core::RunReport& given) {
  RunReport report{.unverified = given.verification.unverified, .lost_samples = given.lost_samples};
  for (const core::OutputReport& output : given.outputs) {
    const auto& [low, high, nans, infinities] = output.summary;
    report.outputs.push_back({output.name,
                              {static_cast<DType>(output.dtype), output.sizes},
                              output.destination,
                              low,
                              high,
                              nans,
                              infinities});
    if (!output.values) continue;
    const core::HostSpan values = output.values->data.span();
    report.outputs.back().values.emplace(values.begin(), values.end());
  }
  for (const core::Verification::Output& output : given.verification.outputs) {
    report.comparisons.push_back({output.name, output.error, output.tolerance, output.passed()});
  }
  return report;
}

RunStart start_of(const core::Job& job, const core::RunOptions& settings) {
  RunStart start{.writes_standard_output = job.writes_standard_output(),
                 .takes_time = job.has_open_length() || (settings.watcher && core::playing_chunk(job) > 0)};
  for (const core::LiveParameter& each : core::live_parameters(job.recipe().config)) {
    start.live.push_back({each.name, each.value, each.range});
  }
  return start;
}

// While it lives, `set` reaches the session.
struct Running {
  Running(Job::State& state, core::Session& session) : state(state) { publish(&session); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { publish(nullptr); }

  void publish(core::Session* session) {
    const std::lock_guard lock(state.mutex);
    state.running = session;
  }

  Job::State& state;
};

RunReport run_session(Job::State& state) {
  core::RunOptions settings = settings_of(state);
  if (state.joins) settings.team = core::join_team(warnings_to(state.options));
  const bool speaks = settings.team.is_first();
  std::optional<core::Job> job;
  settings.team.together([&] {
    job = open_job(
        state, speaks ? warnings_to(state.options) : [](const auto&...) {});
  });
  if (!speaks) settings.progress = core::no_progress;
  if (speaks && state.started) {
    settings.started = [&state, start = start_of(*job, settings)](const core::DeviceInfo& device) mutable {
      start.device = device.id;
      start.device_name = device.name;
      state.started(start);
    };
  }
  core::Session session(std::move(*job), std::move(settings));
  const Running running(state, session);
  RunReport report = public_report(session.finish());
  for (int slot = 0; slot < std::ssize(report.outputs); ++slot) {
    report.outputs[slot].axes = public_axes(session.output(slot).axes);
  }
  return report;
}

}  // namespace

Job::Job(const std::string& config_path, const Options& options) : state_(std::make_shared<State>()) {
  state_->path = config_path;
  state_->options = options;
}

Job Job::from_text(std::string_view yaml, const Options& options) {
  Job job(text_config_name, options);
  job.state_->text = yaml;
  return job;
}

Job& Job::input(const std::string& name, const std::string& file) {
  state_->inputs.emplace_back(name, file);
  return *this;
}

Job& Job::output(const std::string& name, const std::string& file) {
  state_->outputs.emplace_back(name, file);
  return *this;
}

Job& Job::keep(const std::string& name) {
  state_->kept.insert(name);
  return *this;
}

Job& Job::chunk(std::int64_t samples) {
  state_->settings.chunk = samples;
  return *this;
}

Job& Job::memory(std::int64_t bytes) {
  state_->settings.memory_bytes = bytes;
  return *this;
}

Job& Job::duration(double seconds) {
  state_->duration = seconds;
  return *this;
}

Job& Job::verify(std::optional<double> tolerance) {
  state_->settings.verify = true;
  state_->settings.tolerance = tolerance;
  return *this;
}

Job& Job::join_processes() {
  state_->joins = true;
  return *this;
}

Job& Job::on_start(std::function<void(const RunStart&)> callback) {
  state_->started = std::move(callback);
  return *this;
}

Job& Job::on_progress(std::function<void(std::string_view, std::int64_t, std::int64_t)> callback) {
  state_->settings.progress = callback ? std::move(callback) : core::no_progress;
  return *this;
}

Job& Job::on_open(std::function<void(const std::string&, const std::string&)> callback) {
  state_->settings.opened = callback ? std::move(callback) : core::RunOptions().opened;
  return *this;
}

Job& Job::watch(std::function<void(const Preview&)> preview, std::function<void(const Status&)> status) {
  const auto show = [preview = std::move(preview)](const std::string& output, const core::Preview& given) {
    const std::vector<AxisInfo> axes = public_axes({given.along, given.across});
    if (!preview) return;
    preview({output, static_cast<Preview::Kind>(given.kind), given.whole, given.decibels, given.rows, given.columns,
             axes[0], axes[1], given.values});
  };
  const auto tell = [status = std::move(status)](const core::Status& given) {
    if (status) status({given.seconds, given.margin, given.lost_samples, given.slowest});
  };
  state_->settings.watcher = core::Watcher{show, tell};
  return *this;
}

RunReport Job::run() const {
  try {
    return translating_errors([&] { return run_session(*state_); });
  } catch (const core::ReportedElsewhere& fault) {
    throw Error(static_cast<Error::Kind>(fault.status), "");
  }
}

void Job::run_each(const std::string& name, const std::string& pattern,
                   const std::function<void(const std::string&, const Outcome&)>& done) const {
  translating_errors([&] {
    auto [recipe, replacements] = load_job(*state_, warnings_to(state_->options));
    const std::string input = by_name({{name, pattern}}, recipe->config.inputs, "--each NAME=GLOB").begin()->first;
    if (!replacements.inputs.try_emplace(input).second)
      core::reject(fmt::format("'{}' is given twice, by -i and by --each", input));
    core::RunOptions settings = settings_of(*state_);
    settings.started = [&](const core::DeviceInfo& device) {
      if (state_->started) state_->started({device.id, device.name});
    };
    core::run_each(recipe, replacements, input, pattern, settings, [&](const std::string& file, const auto& outcome) {
      const auto* fault = std::get_if<core::Error>(&outcome);
      done(file, fault != nullptr ? Outcome(public_error(*fault)) : public_report(std::get<core::RunReport>(outcome)));
    });
  });
}

bool Job::cancel() const noexcept { return state_->settings.cancellation->request(); }

void Job::set(const std::map<std::string, std::string>& params) const {
  translating_errors([&] {
    const std::lock_guard lock(state_->mutex);
    if (state_->running == nullptr) core::reject("no run is under way");
    state_->running->set(params);
  });
}

std::string Job::check() const { return described(*state_, core::check_report); }

std::string Job::explain(const std::string& arch, const std::string& emit) const {
  return described(*state_, [&](auto& job, auto& settings) { return core::explain_report(job, settings, arch, emit); });
}

std::string Job::bench(int runs) const {
  return described(*state_, [&](auto& job, auto& settings) { return core::bench_report(job, settings, runs); });
}

std::string Job::graph(const std::string& pass, const std::string& arch) const {
  return described(*state_, [&](auto& job, auto& settings) { return core::graph_text(job, settings, arch, pass); });
}

void remove_unfinished_files() noexcept { core::remove_pending_files(); }

}  // namespace wavefuse
