// What `explain` finds, for people to read.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/json.hpp"

namespace wavefuse::core {
namespace {

std::string values_text(const Json& values) {
  const auto widest = [&](const char* key) {
    std::size_t width = 0;
    for (const Json& value : values) width = std::max(width, value[key].get<std::string>().size());
    return width;
  };
  const std::array keys{"kind", "name", "type", "note"};
  std::vector<std::string> lines(values.size());
  for (const char* key : keys) {
    const std::size_t width = widest(key);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i] += fmt::format("{:{}}  ", values[i][key].get<std::string>(), width);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

std::string steps_text(const Json& steps, const std::string& indent) {
  std::string text;
  int number = 0;
  for (const Json& step : steps) {
    const std::string kind = step["kind"];
    text += fmt::format("{0}{1:>3}. {2}\n{0}     stages: {3}\n", indent, ++number, kind,
                        fmt::join(step["stages"].get<std::vector<std::string>>(), ", "));
    if (const std::string why = step["reason"]; !why.empty()) text += fmt::format("{}     why: {}\n", indent, why);
    if (step["on_host"]) {
      text += fmt::format("{}     it {}, so its data is downloaded and uploaded again\n", indent,
                          kind.starts_with("the plugin's") ? "has no CUDA code" : "runs on the host");
    }
    if (step.contains("steps")) text += steps_text(step["steps"], indent + "    ");
  }
  return text;
}

std::string passes_text(const Json& passes) {
  std::string text;
  int number = 0;
  for (const Json& pass : passes) {
    text += fmt::format("{:>3}. ", ++number);
    if (pass.contains("spread")) {
      text +=
          fmt::format("a transform of {}, spread over the GPUs by cuFFT, or in slabs if it cannot take that shape\n",
                      pass["spread"].dump());
    } else {
      text += fmt::format("a pass over {}, along axis {}, {} at a time, in {}\n", pass["over"].get<std::string>(),
                          pass["axis"].get<int>(), pass["chunk"].get<std::int64_t>(), format_bytes(pass["peak_bytes"]));
    }
  }
  return text;
}

std::string section(std::string_view title, const std::string& body) {
  return body.empty() ? body : fmt::format("\n{}\n{}", title, body);
}

}  // namespace

std::string explanation_text(const std::string& report) {
  const Json json = Json::parse(report);
  return fmt::format("device: {} ({})\n\n", json["device"].get<std::string>(), json["device_name"].get<std::string>()) +
         values_text(json["values"]) + section("Once, to fill tables:", steps_text(json["setup"], "")) +
         section("On each run:", steps_text(json["steps"], "")) +
         fmt::format("\nkernels: {}, uploads: {}, downloads: {}, peak memory: {}\n", json["kernels"].get<int>(),
                     json["uploads"].get<int>(), json["downloads"].get<int>(), format_bytes(json["peak_bytes"])) +
         section("Those figures are for one whole run. It will be done in chunks instead:",
                 passes_text(json["passes"]));
}

}  // namespace wavefuse::core
