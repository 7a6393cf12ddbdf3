// One plugin library's declarations, checked and copied into this build's structs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "frontend/registry/sized.hpp"

namespace wavefuse::core {

struct StageInfo {
  wf_stage table;  // its `doc` is never null
  std::vector<wf_param> params;
  std::string file;
  std::shared_ptr<const void> library;
  wf_stage_results results;  // a stage that does not offer it has a count of 1, and its own `build`
  bool built_in;
  bool first_release;  // it was compiled before any struct grew
};

struct FormatInfo {
  wf_format table;
  std::vector<std::string> extensions;
  std::string file;
  std::shared_ptr<const void> library;
  wf_format_cancel cancelling;  // its `cancel` is null if the format does not offer it
};

struct Plugin {
  std::vector<StageInfo> stages;
  std::vector<FormatInfo> formats;
};

// Rejects with the cause alone: the caller names the file.
Plugin load_plugin(const std::string& path, bool built_in);

// Words the exception that is being handled, which a plugin should not have let out.
std::string escaped_exception();

}  // namespace wavefuse::core
