#include <fmt/core.h>

#include "common.hpp"
#include "print_array.hpp"
#include "progress.hpp"
#include "runtime/team.hpp"

namespace wavefuse::cli {
namespace {

std::string summary_line(const core::OutputReport& output) {
  const core::Summary& summary = output.summary;
  std::string line = fmt::format("{}: {}", output.name, array_text(output.dtype, core::shape_of(output.sizes)));
  if (summary.low <= summary.high) {
    const int digits = is_integer(output.dtype) ? 19 : 6;
    line += fmt::format(", {} {:.{}g} to {:.{}g}", is_complex(output.dtype) ? "magnitude" : "range", summary.low,
                        digits, summary.high, digits);
  }
  if (summary.nans > 0) line += fmt::format(", {} NaN", summary.nans);
  if (summary.infinities > 0) line += fmt::format(", {} Inf", summary.infinities);
  if (!output.destination.empty())
    return line + " -> " + (output.destination == "-" ? "standard output" : output.destination);
  return output.values ? line : fmt::format("{} (not saved; use -o {}=FILE)", line, output.name);
}

Json output_json(const core::OutputReport& output) {
  const core::Summary& summary = output.summary;
  Json json = array_json(output.dtype, core::shape_of(output.sizes));
  json["min"] = summary.low;
  json["max"] = summary.high;
  json["nan"] = summary.nans;
  json["inf"] = summary.infinities;
  json["file"] = output.destination.empty() ? Json() : Json(output.destination);
  if (output.values) json["values"] = values_json(output);
  return json;
}

void report_verification(const core::Verification& verification, std::FILE* stream, Json& json) {
  for (const core::Verification::Output& output : verification.outputs) {
    const char* verdict = !output.error ? "unverified" : output.passed() ? "ok" : "mismatch";
    json["verify"][output.name] = {
        {"result", verdict}, {"error", output.error ? Json(*output.error) : Json()}, {"tolerance", output.tolerance}};
    const std::string figures =
        output.error ? fmt::format("relative error {:.3g}, tolerance {:g}: ", *output.error, output.tolerance) : "";
    fmt::print(stream, "verify {}: {}{}\n", output.name, figures, verdict);
  }
  json["unverified"] = verification.unverified;
  for (const std::string& note : verification.unverified) print_warning("unverified: " + note, {});
}

}  // namespace

int run(const Options& options) {
  core::RunOptions settings{.device = core::parse_device(options.device),
                            .threads = options.threads,
                            .execute = execute_options(options),
                            .chunk = options.chunk,
                            .memory_bytes = options.memory_bytes,
                            .verify = options.verify,
                            .tolerance = options.tolerance};
  settings.network = core::join_team();
  const bool speaks = settings.network == nullptr || settings.network->rank == 0;
  std::optional<core::Job> loaded;
  core::together(settings.network, [&] {
    loaded.emplace(load_job(
        options, speaks ? core::Warn(print_warning) : [](const auto&...) {}));
    if (options.json && loaded->writes_standard_output())
      core::reject("--json and an output cannot share standard output");
  });
  core::Job& job = *loaded;
  if (!speaks) {
    run_job(job, settings);
    return 0;
  }
  std::FILE* const stream = options.json || job.writes_standard_output() ? stderr : stdout;

  Json json;
  ProgressLine progress;
  settings.progress = [&](auto... update) { progress.update(update...); };
  settings.started = [&](const core::DeviceInfo& device) {
    progress.erase();
    json["device"] = device.id;
    fmt::print(stream, "device: {}\n", device_label(device));
    std::fflush(stream);
  };
  const core::RunReport report = run_job(job, settings);
  progress.erase();

  for (const core::OutputReport& output : report.outputs) {
    fmt::print(stream, "{}\n", summary_line(output));
    if (options.json) {
      json["outputs"][output.name] = output_json(output);
    } else if (output.values) {
      fmt::print(stream, "{}\n", values_text(output));
    }
  }
  if (options.verify) report_verification(report.verification, stream, json);
  if (options.json) print_json(json);
  if (report.verification.passed()) return 0;
  throw core::Error(core::Fault::mismatch, "--verify found a mismatch, so no file was written",
                    "try --no-fuse to see whether fusion is the cause; an ill-conditioned pipeline needs float64 data "
                    "or a larger --tolerance");
}

}  // namespace wavefuse::cli
