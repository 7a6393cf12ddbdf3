// The stages and file formats that a pipeline may use.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "frontend/config/diagnostics.hpp"
#include "frontend/registry/plugin.hpp"

namespace wavefuse::core {

// A library, or a folder of them.
struct PluginPath {
  std::string path;
  Location location;
};

// Its const functions may be called from several threads.
class Registry {
 public:
  // Loads the built-in plugins, then `paths`, then WAVEFUSE_PLUGIN_PATH. A bad library that is named in `paths` is an
  // error. Any other is a warning.
  Registry(const std::vector<PluginPath>& paths, Warn warn);

  // A user's stage stands in for a built-in one of its name.
  const std::map<std::string, StageInfo, std::less<>>& stages() const { return stages_; }
  // Rejects an unknown name, and offers the nearest.
  const StageInfo& stage(std::string_view name) const;
  // `names` are further stages that it may be a slip for.
  [[noreturn]] void reject_unknown_stage(std::string_view name, std::vector<std::string> names) const;
  // As `stage`, but a built-in one comes first.
  const StageInfo& built_in_stage(std::string_view name) const;

  // The format that claims an address's scheme, or with none the path's extension, or null. Rejects one whose plugin
  // was not built or lacks its library.
  const FormatInfo* format_for(const std::string& path, std::string_view scheme, bool writing) const;
  // The format for pipes, and for other files that have no header.
  const FormatInfo& raw_format(bool writing) const;
  std::vector<const FormatInfo*> formats() const;

 private:
  void load_path(const PluginPath& path, bool must_load);
  void load_file(const std::string& file, const Location& location, bool built_in, bool must_load);
  void add_stage(StageInfo stage);
  const FormatInfo* find_format(const std::string& extension, bool writing) const;
  void load_waiting_format() const;

  Warn warn_;
  std::set<std::string> seen_;
  std::map<std::string, StageInfo, std::less<>> stages_;
  std::map<std::string, StageInfo, std::less<>> replaced_;  // built-in stages whose names users' stages took

  // Built-in formats link heavy libraries, so each is loaded only when no earlier one will do.
  mutable std::mutex mutex_;
  mutable std::list<FormatInfo> formats_;
  mutable std::list<std::string> waiting_formats_;
  mutable std::map<std::string_view, std::string> unloadable_;  // why, by optional plugin
};

}  // namespace wavefuse::core
