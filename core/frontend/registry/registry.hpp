// The stages and file formats that a pipeline may use.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "config/diagnostics.hpp"
#include "registry/plugin.hpp"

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

  const std::map<std::string, StageInfo, std::less<>>& stages() const { return stages_; }
  // Rejects an unknown name, and offers the nearest.
  const StageInfo& stage(std::string_view name) const;

  // The format that claims the path's extension, or null. Rejects an extension whose plugin was not built.
  const FormatInfo* format_for(const std::string& path, bool writing) const;
  // The format for pipes, and for other files that have no header.
  const FormatInfo& raw_format(bool writing) const;
  std::vector<const FormatInfo*> formats() const;

 private:
  void load_path(const PluginPath& path, bool must_load);
  void load_file(const std::string& file, const Location& location, bool built_in, bool must_load);
  const FormatInfo* find_format(const std::string& extension, bool writing) const;
  void load_waiting_format() const;

  Warn warn_;
  std::set<std::string> seen_;
  std::map<std::string, StageInfo, std::less<>> stages_;

  // Built-in formats link heavy libraries, so each is loaded only when no earlier one will do.
  mutable std::mutex mutex_;
  mutable std::list<FormatInfo> formats_;
  mutable std::list<std::string> waiting_formats_;
};

}  // namespace wavefuse::core
