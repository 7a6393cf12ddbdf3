// Describing jobs, files, stages and devices, as the JSON that docs/command.md lists. None of these writes an output.
#pragma once

#include "io/job.hpp"
#include "stream/run_options.hpp"

namespace wavefuse::core {

std::string check_report(const Job& job, const RunOptions& options);
// With an `arch` it plans for a typical GPU of that kind. `emit` is a folder for the generated source, or empty.
std::string explain_report(const Job& job, const RunOptions& options, const std::string& arch, const std::string& emit);
// The same for a run that is never cut into chunks.
std::string whole_run_report(const Job& job, const RunOptions& options);
std::string explanation_text(const std::string& report);
// This one is plain text. With no `pass`, it is the graph that the stages built.
std::string graph_text(const Job& job, const RunOptions& options, const std::string& arch, const std::string& pass);
// With `runs` 0 it takes about half a second.
std::string bench_report(Job& job, const RunOptions& options, int runs);

std::string file_report(const Registry& registry, const FileSpec& spec, const Warn& warn);
// A list of them all if the name is empty. Only the config's definitions matter.
std::string stages_report(const Registry& registry, const Config& config, const std::string& name);
std::string functions_report();
std::string devices_report();
std::string config_schema(const Registry& registry);

}  // namespace wavefuse::core
