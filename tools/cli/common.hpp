// What several commands share.
#pragma once

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "runtime/run.hpp"

namespace wavefuse::cli {

using Json = nlohmann::ordered_json;

void print_warning(const std::string& message, const core::Location& location);
void print_json(const Json& json);
// Pads each column to its widest cell.
void print_table(const std::vector<std::vector<std::string>>& rows, std::string_view indent = {});

core::Job load_job(const Options& options, const core::Warn& warn = print_warning);
core::Registry load_registry(const Options& options);
core::ExecuteOptions execute_options(const Options& options);

// As in "cuda:0 (NVIDIA H100)".
std::string device_label(const core::DeviceInfo& device);
// A length that is not known is null.
Json array_json(core::DType dtype, const core::Shape& shape);
std::string array_text(core::DType dtype, const core::Shape& shape);

}  // namespace wavefuse::cli
