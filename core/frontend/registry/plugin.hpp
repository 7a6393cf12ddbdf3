// One plugin library's declarations, checked and copied into this build's structs.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "wavefuse/abi.h"

namespace wavefuse::core {

struct StageInfo {
  wf_stage table;  // its `doc` is never null
  std::vector<wf_param> params;
  std::string file;
  std::shared_ptr<const void> library;
};

struct FormatInfo {
  wf_format table;
  std::vector<std::string> extensions;
  std::string file;
  std::shared_ptr<const void> library;
};

struct Plugin {
  std::vector<StageInfo> stages;
  std::vector<FormatInfo> formats;
};

// Rejects with the cause alone: the caller names the file.
Plugin load_plugin(const std::string& path, bool built_in);

// Copies a struct that starts with its size, and may be older or newer than this build's.
template <class Struct>
Struct grown(const Struct& theirs) {
  Struct ours{};
  std::memcpy(&ours, &theirs, std::min<std::size_t>(theirs.size, sizeof ours));
  ours.size = sizeof ours;
  return ours;
}

// Words the exception that is being handled, which a plugin should not have let out.
std::string escaped_exception();

}  // namespace wavefuse::core
