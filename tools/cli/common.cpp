#include "common.hpp"

#include <fmt/core.h>

namespace wavefuse::cli {
namespace {

// NAME= may be left out where there is only one entry.
template <class Entry>
std::map<std::string, std::string> assignments(const std::vector<std::string>& words, std::string_view usage,
                                               const std::vector<Entry>& entries) {
  std::map<std::string, std::string> result;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const bool named = equals != std::string::npos;
    const std::string value = named ? word.substr(equals + 1) : word;
    if ((!named && entries.size() != 1) || equals == 0 || value.empty()) {
      core::reject(fmt::format("'{}' is not of the form {}", word, usage));
    }
    const std::string name = named ? word.substr(0, equals) : entries.front().name;
    if (!result.emplace(name, value).second) core::reject(fmt::format("'{}' is given twice, as {}", name, usage));
  }
  return result;
}

}  // namespace

void print_warning(const std::string& message, const core::Location& location) {
  fmt::print(stderr, "{}\n", core::format_warning(message, location));
}

void print_json(const Json& json) { fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace)); }

void print_table(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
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

core::Job load_job(const Options& options, const core::Warn& warn) {
  const auto settings = assignments(options.settings, "--set NAME=VALUE", std::vector<core::InputEntry>());
  auto recipe = std::make_shared<core::Recipe>(core::load_config(options.subject, settings), options.plugins, warn);
  core::Replacements replacements{.outputs = assignments(options.outputs, "-o NAME=FILE", recipe->config.outputs)};
  for (const auto& [name, file] : assignments(options.inputs, "-i NAME=FILE", recipe->config.inputs)) {
    replacements.inputs[name].file = file;
  }
  return {std::move(recipe), std::move(replacements)};
}

core::Registry load_registry(const Options& options) {
  std::vector<core::PluginPath> paths;
  for (const std::string& path : options.plugins) paths.push_back({path, {}});
  return {paths, print_warning};
}

core::ExecuteOptions execute_options(const Options& options) {
  return {.fuse = !options.no_fuse, .tune = options.tune, .check_fit = true};
}

std::string device_label(const core::DeviceInfo& device) { return fmt::format("{} ({})", device.id, device.name); }

Json array_json(core::DType dtype, const core::Shape& shape) {
  Json lengths = Json::array();
  for (const core::Extent& extent : shape) lengths.push_back(extent.known() ? Json(extent.value()) : Json());
  return {{"shape", lengths}, {"dtype", name_of(dtype)}};
}

std::string array_text(core::DType dtype, const core::Shape& shape) {
  return fmt::format("{}{}", name_of(dtype), to_string(shape));
}

}  // namespace wavefuse::cli
