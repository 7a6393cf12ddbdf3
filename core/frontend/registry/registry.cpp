#include "frontend/registry/registry.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "frontend/registry/library.hpp"
#include "frontend/registry/optional_formats.hpp"

namespace wavefuse::core {
namespace {

namespace fs = std::filesystem;

bool name_has(const std::string& path, std::string_view part) {
  return path.find(part, path.rfind('/')) != std::string::npos;
}

// Lower is tried sooner: the plugin that is expected to claim the extension, then those that link nothing.
int load_order(const std::string& file, std::string_view extension) {
  const OptionalFormat* own = optional_format_in(file);
  return own == nullptr ? 1 : own == optional_format_for(extension) ? 0 : 2;
}

std::string cannot_load(const std::string& file, const Error& error) {
  return fmt::format("cannot load the plugin '{}': {}", file, error.what());
}

}  // namespace

Registry::Registry(const std::vector<PluginPath>& paths, Warn warn) : warn_(std::move(warn)) {
  std::vector<std::string> installed_by_users;
  for (const std::string& file : libraries_in(modules_folder() + "/plugins")) {
    if (name_has(file, "/libwavefuse_format_")) {
      waiting_formats_.push_back(file);
    } else if (name_has(file, "/libwavefuse_stages")) {
      load_file(file, {}, true, false);
    } else {
      installed_by_users.push_back(file);
    }
  }
  for (const std::string& file : installed_by_users) load_file(file, {}, false, false);
  for (const PluginPath& path : paths) load_path(path, true);

  const char* variable = secure_getenv("WAVEFUSE_PLUGIN_PATH");
  for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
    const std::string_view path = rest.substr(0, rest.find(':'));
    if (!path.empty()) load_path({std::string(path), {}}, false);
    rest.remove_prefix(std::min(path.size() + 1, rest.size()));
  }
}

void Registry::load_path(const PluginPath& path, bool must_load) {
  std::error_code ignored;
  if (!fs::is_directory(path.path, ignored)) return load_file(path.path, path.location, false, must_load);
  at_location(path.location, [&] {
    for (const std::string& file : libraries_in(path.path)) load_file(file, path.location, false, false);
  });
}

void Registry::load_file(const std::string& file, const Location& location, bool built_in, bool must_load) {
  try {
    std::error_code error;
    const std::string identity = fs::canonical(file, error);
    if (error) reject(error.message(), "build the plugin first, or correct the path");
    if (seen_.contains(identity)) return;
    Plugin plugin = load_plugin(file, built_in);
    for (const StageInfo& stage : plugin.stages) {
      if (const auto other = stages_.find(stage.table.name);
          other != stages_.end() && (built_in || !other->second.built_in)) {
        reject(fmt::format("the stage '{}' is already defined by '{}'", other->first, other->second.file),
               "rename one of the two stages");
      }
    }
    seen_.insert(identity);
    for (StageInfo& stage : plugin.stages) add_stage(std::move(stage));
    formats_.insert(formats_.end(), plugin.formats.begin(), plugin.formats.end());
  } catch (const Error& error) {
    if (must_load) reject_at(location, cannot_load(file, error), error.hint);
    warn_(cannot_load(file, error), location);
  }
}

void Registry::add_stage(StageInfo stage) {
  const std::string name = stage.table.name;
  replaced_.insert(stages_.extract(name));
  stages_.emplace(name, std::move(stage));
}

const StageInfo& Registry::built_in_stage(std::string_view name) const {
  const auto found = replaced_.find(name);
  return found != replaced_.end() ? found->second : stage(name);
}

const StageInfo& Registry::stage(std::string_view name) const {
  if (const auto found = stages_.find(name); found != stages_.end()) return found->second;
  reject_unknown_stage(name, {});
}

void Registry::reject_unknown_stage(std::string_view name, std::vector<std::string> names) const {
  for (const auto& each : stages_) names.push_back(each.first);
  reject(fmt::format("unknown stage '{}'", name),
         suggest(name, names, "'wavefuse stages' lists the stages; load a plugin with 'plugins:' or --plugins"));
}

void Registry::load_waiting_format() const {
  const std::string file = std::move(waiting_formats_.front());
  waiting_formats_.pop_front();
  try {
    const Plugin plugin = load_plugin(file, true);
    formats_.insert(formats_.end(), plugin.formats.begin(), plugin.formats.end());
  } catch (const Error& error) {
    const OptionalFormat* optional = optional_format_in(file);
    if (optional == nullptr) return warn_(cannot_load(file, error), {});
    unloadable_.emplace(optional->plugin, error.what());
  }
}

const FormatInfo* Registry::find_format(const std::string& extension, bool writing) const {
  const std::lock_guard lock(mutex_);
  waiting_formats_.sort([&](auto& a, auto& b) { return load_order(a, extension) < load_order(b, extension); });
  const FormatInfo* one_way = nullptr;
  while (true) {
    for (const FormatInfo& format : formats_) {
      if (std::count(format.extensions.begin(), format.extensions.end(), extension) == 0) continue;
      if (writing ? format.table.negotiate != nullptr : format.table.open != nullptr) return &format;
      one_way = &format;
    }
    if (waiting_formats_.empty()) break;
    load_waiting_format();
  }
  if (one_way == nullptr || extension.ends_with("://")) return nullptr;
  reject(fmt::format("'{}' files can only be {}", extension, writing ? "read" : "written"),
         "a .npy file holds any array");
}

const FormatInfo* Registry::format_for(const std::string& path, std::string_view scheme, bool writing) const {
  const std::string extension = scheme.empty() ? lower_case(fs::path(path).extension().string()) : std::string(scheme);
  if (extension.empty()) return nullptr;
  const FormatInfo* format = find_format(extension, writing);
  const OptionalFormat* needed = optional_format_for(extension);
  if (format != nullptr || needed == nullptr) return format;

  const std::lock_guard lock(mutex_);
  if (const auto failure = unloadable_.find(needed->plugin); failure != unloadable_.end()) {
    reject(fmt::format("'{}' needs the plugin for {}, which cannot be loaded: {}", path, extension, failure->second),
           fmt::format("install {}", needed->packages));
  }
  const auto claims = [&](const FormatInfo& each) { return std::ranges::count(each.extensions, extension) != 0; };
  if (std::ranges::any_of(formats_, claims)) return nullptr;
  reject(fmt::format("'{}' needs the plugin for {}, which this build lacks", path, extension),
         fmt::format("install {} and build again", needed->packages));
}

const FormatInfo& Registry::raw_format(bool writing) const {
  const FormatInfo* format = find_format("", writing);
  if (format == nullptr) reject("this build lacks the plugin for raw files", "build every target");
  return *format;
}

std::vector<const FormatInfo*> Registry::formats() const {
  const std::lock_guard lock(mutex_);
  while (!waiting_formats_.empty()) load_waiting_format();
  std::vector<const FormatInfo*> all;
  for (const FormatInfo& format : formats_) all.push_back(&format);
  return all;
}

}  // namespace wavefuse::core
