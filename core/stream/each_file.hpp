// One recipe on many files, in one process.
#pragma once

#include <variant>

#include "stream/outputs.hpp"

namespace wavefuse::core {

// A report, or the fault that ended that file's run.
using FileOutcome = std::variant<RunReport, Error>;

// Runs once for each file that matches, as the input of that name, and reports on this thread, in the files' order.
// `pattern` may end in #SELECT. Rejects at once outputs that would be written over each other, or over another's input.
void run_each(const std::shared_ptr<const Recipe>& recipe, const Replacements& replacements, const std::string& input,
              const std::string& pattern, const RunOptions& options,
              const std::function<void(const std::string& file, const FileOutcome&)>& report);

}  // namespace wavefuse::core
