#include "wavefuse/describe.hpp"

#include "frontend/config/definitions.hpp"
#include "frontend/entries/build_stages.hpp"
#include "report/report.hpp"
#include "state.hpp"

namespace wavefuse {
namespace {

core::Registry registry_for(const Options& options, const core::Config& config = {}) {
  return {core::plugin_paths(config, options.plugins), warnings_to(options)};
}

bool is_config(const std::string& path) {
  const std::string lower = core::lower_case(path);
  return lower.ends_with(".yaml") || lower.ends_with(".yml");
}

}  // namespace

std::string describe_file(const std::string& file, const std::string& format, const Options& options) {
  core::FileSpec spec = core::split_selection(file);
  spec.format = format;
  return translating_errors([&] { return core::file_report(registry_for(options), spec, warnings_to(options)); });
}

std::string describe_stages(const std::string& name, const Options& options) {
  return translating_errors([&] {
    Options libraries = options;
    std::erase_if(libraries.plugins, is_config);
    core::Config config;
    for (const std::string& path : options.plugins) {
      if (is_config(path)) core::load_definitions(path, config);
    }
    if (is_config(name)) core::load_definitions(name, config);
    return core::stages_report(registry_for(libraries, config), config, is_config(name) ? "" : name);
  });
}

std::string describe_devices() { return core::devices_report(); }

std::string config_schema(const Options& options) {
  return translating_errors([&] { return core::config_schema(registry_for(options)); });
}

std::string describe_functions() { return core::functions_report(); }

std::string format_explanation(const std::string& json) { return core::explanation_text(json); }

std::string format_bytes(std::int64_t bytes) { return core::format_bytes(bytes); }

std::string suggest(std::string_view wrong, const std::vector<std::string>& names) {
  return core::suggest(wrong, names);
}

}  // namespace wavefuse
