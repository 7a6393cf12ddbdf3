#include "common.hpp"

#include <fmt/core.h>

#include "messages.hpp"

namespace wavefuse::cli {

std::pair<std::string, std::string> assignment(const std::string& word, std::string_view usage, bool needs_name) {
  // An address may hold an equals sign of its own.
  const std::size_t equals = word.substr(0, word.find("://")).find('=');
  const bool named = equals != std::string::npos;
  if ((!named && needs_name) || equals == 0 || equals + 1 == word.size()) {
    refuse(fmt::format("'{}' is not of the form {}", word, usage));
  }
  return {named ? word.substr(0, equals) : "", word.substr(equals + 1)};
}

Options options_of(const Arguments& arguments) {
  Options options{{}, arguments.device, arguments.plugins, arguments.threads, arguments.no_fuse, arguments.tune};
  for (const std::string& word : arguments.settings) {
    const auto [entry, added] = options.params.insert(assignment(word, "--set NAME=VALUE", true));
    if (!added) refuse(fmt::format("'{}' is given twice, as --set NAME=VALUE", entry->first));
  }
  return options;
}

Job job_of(const Arguments& arguments) {
  Job job(arguments.subject, options_of(arguments));
  for (const std::string& word : arguments.inputs) {
    const auto [name, file] = assignment(word, "-i NAME=FILE", false);
    job.input(name, file);
  }
  for (const std::string& word : arguments.outputs) {
    const auto [name, file] = assignment(word, "-o NAME=FILE", false);
    job.output(name, file);
  }
  job.chunk(arguments.chunk).memory(arguments.memory_bytes);
  if (arguments.duration) job.duration(*arguments.duration);
  return job;
}

void print_json(const Json& json) { fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace)); }

int show(const std::string& report, const Arguments& arguments, void (*print_text)(const Json&)) {
  arguments.json ? fmt::print("{}\n", report) : print_text(Json::parse(report));
  return 0;
}

void print_table(const Rows& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}  ", row[i], widths[i]);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string device_label(const std::string& id, const std::string& name) { return fmt::format("{} ({})", id, name); }

std::string shape_text(const Json& shape) {
  std::string lengths;
  for (const Json& length : shape)
    lengths.append(lengths.empty() ? "" : ", ").append(length.is_null() ? "?" : length.dump());
  return "[" + lengths + "]";
}

}  // namespace wavefuse::cli
