#include "stream/each_file.hpp"

#include <fmt/core.h>

#include <array>
#include <deque>
#include <filesystem>
#include <future>

#include "io/stack_reader.hpp"
#include "stream/reuse.hpp"
#include "stream/session.hpp"

namespace wavefuse::core {
namespace {

// While one file is read or written, another is computed.
constexpr std::size_t files_at_once = 4;

std::string stem_of(const std::string& file) { return std::filesystem::path(file).stem(); }

void check_destinations(const Config& config, Replacements replacements, const std::vector<std::string>& files) {
  std::map<std::string, const std::string*> users;
  for (const std::string& file : files) users.emplace(real_path(file), &file);
  const std::size_t inputs = users.size();
  for (const std::string& file : files) {
    replacements.stem = stem_of(file);
    for (const OutputEntry& output : config.outputs) {
      const std::string path = destination_of(output, replacements).path;
      if (path.empty() || path == "/dev/null") continue;
      if (is_standard_output(path)) reject("with --each, no output can go to standard output");
      if (&file == &files.front()) check_writable(path);
      const std::string* other = users.emplace(real_path(path), &file).first->second;
      if (other == &file) continue;
      reject(fmt::format("the runs on '{}' and '{}' would both use '{}'", *other, file, path),
             users.size() > inputs ? "put {stem} in each output's name, and give the inputs different stems"
                                   : "write the results to another folder");
    }
  }
}

}  // namespace

void run_each(const std::shared_ptr<const Recipe>& recipe, const Replacements& replacements, const std::string& input,
              const std::string& pattern, const RunOptions& options,
              const std::function<void(const std::string& file, const FileOutcome&)>& report) {
  const FileSpec given = split_selection(pattern);
  const std::vector<std::string> files = matching_files(given.path);
  recipe->check_names();
  check_replaced_entries(recipe->config, replacements);
  check_destinations(recipe->config, replacements, files);

  std::array<Reuse, files_at_once> reuse;
  for (Reuse& each : reuse)
    each.cluster = std::make_shared<Cluster>(options.team, options.device, options.threads, recipe->warn);
  options.started(reuse.front().cluster->info());
  std::deque<std::future<RunReport>> under_way;
  std::size_t reported = 0;
  const auto report_until = [&](std::size_t left) {
    for (; under_way.size() > left; under_way.pop_front()) {
      FileOutcome outcome = RunReport();
      try {
        outcome = under_way.front().get();
      } catch (const Error& error) {
        outcome = error;
      }
      options.cancellation->check();
      report(files[reported++], outcome);
    }
  };

  for (std::size_t number = 0; number < files.size(); ++number) {
    report_until(files_at_once - 1);
    Replacements own = replacements;
    own.inputs[input].file = given.select.empty() ? files[number] : files[number] + "#" + given.select;
    own.stem = stem_of(files[number]);
    RunOptions settings = options;
    settings.started = RunOptions().started;
    settings.progress = no_progress;
    settings.reuse = &reuse[number % files_at_once];
    std::optional<Job> job;
    try {
      job.emplace(recipe, std::move(own));
    } catch (const Error&) {
      under_way.push_back(std::async(
          std::launch::deferred, [fault = std::current_exception()]() -> RunReport { std::rethrow_exception(fault); }));
      continue;
    }
    // A large file is planned for all of the memory, and its own chunks overlap.
    const bool alone = !is_small_and_unsplit(*job, options);
    if (alone) report_until(0);
    under_way.push_back(std::async(std::launch::async, [job = std::move(*job), settings]() mutable {
      return Session(std::move(job), std::move(settings)).finish();
    }));
    if (alone) report_until(0);
  }
  report_until(0);
}

}  // namespace wavefuse::core
