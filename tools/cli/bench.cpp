#include <fmt/core.h>

#include "common.hpp"

namespace wavefuse::cli {
namespace {

void print_timings(const Json& json) {
  const auto number = [](const Json& value) { return fmt::format("{:.4g}", value.get<double>()); };
  fmt::print("device: {}\nmedian: {} ms over {} runs ({} to {})\npeak memory: {}\n\n",
             device_label(json["device"], json["device_name"]), number(json["median_ms"]), json["runs"].get<int>(),
             number(json["min_ms"]), number(json["max_ms"]), format_bytes(json["peak_bytes"]));
  Rows rows{{"ms", "GB/s", "step", "stages"}};
  for (const Json& step : json["steps"]) {
    rows.push_back({number(step["ms"]), number(step["gb_per_s"]), step["kind"], step["stages"]});
  }
  print_table(rows);
}

}  // namespace

int bench(const Arguments& arguments) {
  return show(job_of(arguments).bench(arguments.runs), arguments, print_timings);
}

}  // namespace wavefuse::cli
