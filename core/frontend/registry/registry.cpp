#include "registry/registry.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "registry/library.hpp"

namespace wavefuse::core {
namespace {

namespace fs = std::filesystem;

// Formats that a build may lack, since they need a library.
struct OptionalFormat {
  std::string_view extension;
  std::string_view plugin;  // a part of its file's name
  std::string_view packages;
};
constexpr std::array<OptionalFormat, 7> optional_formats{{{".wav", "audio", "libsndfile1-dev"},
                                                          {".flac", "audio", "libsndfile1-dev"},
                                                          {".mat", "mat.", "libmatio-dev"},
                                                          {".h5", "hdf5", "libhdf5-dev"},
                                                          {".hdf5", "hdf5", "libhdf5-dev"},
                                                          {".npz", "npz", "libzip-dev"},
                                                          {".png", "png", "libpng-dev and libcairo2-dev"}}};

const OptionalFormat* optional_format(std::string_view extension) {
  const auto* found = std::find_if(optional_formats.begin(), optional_formats.end(),
                                   [&](const OptionalFormat& each) { return each.extension == extension; });
  return found == optional_formats.end() ? nullptr : found;
}

bool name_has(const std::string& path, std::string_view part) {
  return path.find(part, path.rfind('/')) != std::string::npos;
}

// Lower is tried sooner: the plugin that is expected to claim the extension, then those that link nothing.
int load_order(const std::string& file, std::string_view extension) {
  const OptionalFormat* expected = optional_format(extension);
  if (expected != nullptr && name_has(file, fmt::format("_{}", expected->plugin))) return 0;
  const auto is_it = [&](const OptionalFormat& each) { return name_has(file, fmt::format("_{}", each.plugin)); };
  return std::any_of(optional_formats.begin(), optional_formats.end(), is_it) ? 2 : 1;
}

std::string cannot_load(const std::string& file, const Error& error) {
  return fmt::format("cannot load the plugin '{}': {}", file, error.what());
}

}  // namespace

Registry::Registry(const std::vector<PluginPath>& paths, Warn warn) : warn_(std::move(warn)) {
  for (const std::string& file : libraries_in(modules_folder() + "/plugins")) {
    if (name_has(file, "format_")) {
      waiting_formats_.push_back(file);
    } else {
      load_file(file, {}, true, false);
    }
  }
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
      if (const auto other = stages_.find(stage.table.name); other != stages_.end()) {
        reject(fmt::format("the stage '{}' is already defined by '{}'", other->first, other->second.file),
               "rename one of the two stages");
      }
    }
    seen_.insert(identity);
    for (StageInfo& stage : plugin.stages) {
      const std::string name = stage.table.name;
      stages_.emplace(name, std::move(stage));
    }
    formats_.insert(formats_.end(), plugin.formats.begin(), plugin.formats.end());
  } catch (const Error& error) {
    if (must_load) reject_at(location, cannot_load(file, error), error.hint);
    warn_(cannot_load(file, error), location);
  }
}

const StageInfo& Registry::stage(std::string_view name) const {
  if (const auto found = stages_.find(name); found != stages_.end()) return found->second;
  std::vector<std::string> names;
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
    warn_(cannot_load(file, error), {});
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
  if (one_way == nullptr) return nullptr;
  reject(fmt::format("'{}' files can only be {}", extension, writing ? "read" : "written"),
         "a .npy file holds any array");
}

const FormatInfo* Registry::format_for(const std::string& path, bool writing) const {
  const std::string extension = lower_case(fs::path(path).extension().string());
  if (extension.empty()) return nullptr;
  const FormatInfo* format = find_format(extension, writing);
  if (const OptionalFormat* lacking = optional_format(extension); format == nullptr && lacking != nullptr) {
    reject(fmt::format("'{}' needs the plugin for {} files, which this build lacks", path, extension),
           fmt::format("install {} and build again", lacking->packages));
  }
  return format;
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
