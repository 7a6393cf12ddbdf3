#include <fmt/core.h>
#include <unistd.h>

#include "common.hpp"
#include "messages.hpp"
#include "print_array.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "viewer.hpp"

namespace wavefuse::cli {
namespace {

std::string summary_line(const OutputReport& output) {
  const std::string_view dtype = name_of(output.type.dtype);
  std::string line = fmt::format("{}: {}{}", output.name, dtype, shape_text(output.type.shape));
  if (output.low <= output.high) {
    const int digits = dtype.find("int") != std::string_view::npos ? 19 : 6;
    line += fmt::format(", {} {:.{}g} to {:.{}g}", dtype.starts_with("complex") ? "magnitude" : "range", output.low,
                        digits, output.high, digits);
  }
  if (output.nans > 0) line += fmt::format(", {} NaN", output.nans);
  if (output.infinities > 0) line += fmt::format(", {} Inf", output.infinities);
  if (!output.file.empty()) return line + " -> " + (output.file == "-" ? "standard output" : output.file);
  return output.values ? line : fmt::format("{} (not saved; use -o {}=FILE)", line, output.name);
}

Json output_json(const OutputReport& output) {
  Json json{{"shape", output.type.shape},
            {"dtype", name_of(output.type.dtype)},
            {"min", output.low},
            {"max", output.high},
            {"nan", output.nans},
            {"inf", output.infinities},
            {"file", output.file.empty() ? Json() : Json(output.file)}};
  if (output.values) json["values"] = values_json(output);
  return json;
}

void report_verification(const RunReport& report, std::FILE* stream, Json& json) {
  for (const Comparison& output : report.comparisons) {
    const char* verdict = !output.error ? "unverified" : output.passed ? "ok" : "mismatch";
    json["verify"][output.name] = {
        {"result", verdict}, {"error", output.error ? Json(*output.error) : Json()}, {"tolerance", output.tolerance}};
    const std::string figures =
        output.error ? fmt::format("relative error {:.3g}, tolerance {:g}: ", *output.error, output.tolerance) : "";
    fmt::print(stream, "verify {}: {}{}\n", output.name, figures, verdict);
  }
  json["unverified"] = report.unverified;
  for (const std::string& note : report.unverified) fmt::print(stderr, "wavefuse: warning: unverified: {}\n", note);
}

void report_run(const RunReport& report, const Arguments& arguments, std::FILE* stream, Json& json) {
  for (const OutputReport& output : report.outputs) {
    fmt::print(stream, "{}\n", summary_line(output));
    if (arguments.json) {
      json["outputs"][output.name] = output_json(output);
    } else if (output.values) {
      fmt::print(stream, "{}\n", values_text(output));
    }
  }
  json["lost_samples"] = report.lost_samples;
  if (arguments.verify) report_verification(report, stream, json);
}

// The status is that of the worst fault: a wrong file, then a failure while running, then a mismatch.
int run_each(Job& job, const Arguments& arguments) {
  std::FILE* const stream = arguments.json ? stderr : stdout;
  Json json{{"device", {}}, {"files", Json::array()}};
  job.on_start([&](const RunStart& start) {
    json["device"] = start.device;
    fmt::print(stream, "device: {}\n", device_label(start.device, start.device_name));
  });
  cancel_on_signal(job);
  int files = 0;
  int failures = 0;
  int status = 3;
  std::string failed;
  const auto [name, pattern] = assignment(*arguments.each, "--each NAME=GLOB", false);
  job.run_each(name, pattern, [&](const std::string& file, const Job::Outcome& outcome) {
    ++files;
    Json own{{"file", file}};
    fmt::print(stream, "{}\n", file);
    const auto* report = std::get_if<RunReport>(&outcome);
    if (report != nullptr) {
      report_run(*report, arguments, stream, own);
    } else {
      const auto& error = std::get<Error>(outcome);
      own["error"] = error.what();
      status = status == 2 ? status : static_cast<int>(error.kind());
      std::fflush(stream);
      fmt::print(stderr, "{}\n", error.what());
    }
    if (report == nullptr || !std::ranges::all_of(report->comparisons, &Comparison::passed)) {
      ++failures;
      failed += "\n  " + file;
    }
    if (arguments.json) json["files"].push_back(std::move(own));
  });
  if (arguments.json) print_json(json);
  if (failures == 0) return 0;
  std::fflush(stdout);
  fmt::print(stderr, "{}{}\n", error_text(fmt::format("{} of {} files failed:", failures, files)), failed);
  return status;
}

}  // namespace

int run(const Arguments& arguments) {
  Job job = job_of(arguments);
  if (arguments.verify) job.verify(arguments.tolerance);
  if (arguments.each) return run_each(job, arguments);
  if (!arguments.independent) job.join_processes();

  std::FILE* stream = nullptr;  // stays null in a process that leaves the reporting to another
  Json json;
  ProgressLine progress;
  const std::unique_ptr<Viewer> viewer = arguments.view ? load_viewer(job, arguments.subject) : nullptr;
  bool takes_time = false;
  job.on_open([&](const std::string& name, const std::string& address) {
    progress.erase();
    fmt::print(stderr, "{}: opened {}\n", name, address);
  });
  job.on_progress([&](auto... update) { progress.update(update...); });
  job.on_start([&](const RunStart& start) {
    if (arguments.json && start.writes_standard_output) refuse("--json and an output cannot share standard output");
    stream = arguments.json || start.writes_standard_output ? stderr : stdout;
    progress.erase();
    json["device"] = start.device;
    fmt::print(stream, "device: {}\n", device_label(start.device, start.device_name));
    if (viewer) fmt::print(stream, "view: {}\n", viewer->serve(*arguments.view, start));
    takes_time = start.takes_time;
    std::fflush(stream);
  });
  cancel_on_signal(job);
  const RunReport report = job.run();
  progress.erase();
  if (stream == nullptr) return 0;

  report_run(report, arguments, stream, json);
  if (arguments.json) print_json(json);
  if (viewer) viewer->end();
  if (std::ranges::all_of(report.comparisons, &Comparison::passed)) {
    // Nobody has had time to open the page.
    if (viewer && !takes_time) {
      std::fflush(stdout);
      fmt::print(stderr, "the run is done, and its page stays until Ctrl-C\n");
      while (true) pause();
    }
    return 0;
  }
  std::fflush(stdout);
  fmt::print(stderr, "{}\n",
             error_text("--verify found a mismatch, so no file was written",
                        "try --no-fuse to see whether fusion is the cause; an ill-conditioned pipeline needs float64 "
                        "data or a larger --tolerance"));
  return 3;
}

}  // namespace wavefuse::cli
