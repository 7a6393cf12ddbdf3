// The two commands that plan without running.
#include <fmt/format.h>

#include "common.hpp"

namespace wavefuse::cli {

int check(const Arguments& arguments) {
  const std::string report = job_of(arguments).check();
  fmt::print("{}\n", arguments.json ? report : arguments.subject + ": ok");
  return 0;
}

int explain(const Arguments& arguments) {
  const Job job = job_of(arguments);
  if (!arguments.graph) {
    return show(job.explain(arguments.arch, arguments.emit), arguments,
                [](const Json& json) { fmt::print("{}", format_explanation(json.dump())); });
  }
  const std::string graph = job.graph(*arguments.graph, arguments.arch);
  arguments.json ? print_json({{"graph", graph}}) : fmt::print("{}", graph);
  return 0;
}

}  // namespace wavefuse::cli
