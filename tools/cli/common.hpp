// What several commands share.
#pragma once

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "wavefuse/describe.hpp"
#include "wavefuse/job.hpp"

namespace wavefuse::cli {

using Json = nlohmann::ordered_json;
using Rows = std::vector<std::vector<std::string>>;

// The name is empty if NAME= is left out.
std::pair<std::string, std::string> assignment(const std::string& word, std::string_view usage, bool needs_name);
Options options_of(const Arguments& arguments);
Job job_of(const Arguments& arguments);

void print_json(const Json& json);
// Prints one of the library's reports: as it is with --json, and otherwise by `print_text`. Returns status 0.
int show(const std::string& report, const Arguments& arguments, void (*print_text)(const Json&));
// Pads each column to its widest cell.
void print_table(const Rows& rows, std::string_view indent = {});

inline std::string text(const Json& json) { return json; }
// As in "cuda:0 (NVIDIA H100)".
std::string device_label(const std::string& id, const std::string& name);
// As in "[2, ?]".
std::string shape_text(const Json& shape);

}  // namespace wavefuse::cli
