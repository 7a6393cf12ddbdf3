#include "frontend/registry/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <filesystem>
#include <fstream>

#include "ir/error.hpp"

namespace wavefuse::core {
namespace {

namespace fs = std::filesystem;

// The loader's own record may be a relative path, and the working folder may have changed since.
fs::path file_mapped_at(const void* address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    const std::uintptr_t begin = std::strtoull(line.c_str(), &rest, 16);
    const std::uintptr_t end = std::strtoull(rest + 1, nullptr, 16);
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    const std::size_t path = line.find('/');
    if (begin <= place && place < end && path != std::string::npos) return line.substr(path);
  }
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fname : "";
}

std::string find_modules_folder() {
  const fs::path self = file_mapped_at(reinterpret_cast<const void*>(&find_modules_folder));
  fs::path folder = self.parent_path();
  for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
    std::error_code ignored;
    if (fs::is_directory(folder / "lib/wavefuse/plugins", ignored)) return folder / "lib/wavefuse";
  }
  throw Error(Fault::running, fmt::format("there is no lib/wavefuse/plugins near '{}'", self.string()),
              "build every target, and move an installed copy only as a whole");
}

}  // namespace

Library open_library(const std::string& path, const char* entry, bool permanent) {
  namespace dll = boost::dll;
  const auto mode = static_cast<dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | (permanent ? RTLD_NODELETE : 0));
  try {
    const auto library = std::make_shared<dll::shared_library>(fs::absolute(path), mode);
    return {library, library->has(entry) ? reinterpret_cast<void*>(&library->get<void()>(entry)) : nullptr};
  } catch (const std::system_error& error) {
    // The text is "...(dlerror system message: CAUSE): Bad file descriptor", whatever the cause.
    std::string cause = error.what();
    constexpr std::string_view marker = "(dlerror system message: ";
    if (const std::size_t start = cause.find(marker); start != std::string::npos) {
      cause = cause.substr(start + marker.size(), cause.rfind("):") - start - marker.size());
    }
    const std::string own_name = fs::absolute(path).string() + ": ";
    reject(cause.starts_with(own_name) ? cause.substr(own_name.size()) : cause);
  }
}

const std::string& modules_folder() {
  static const std::string folder = find_modules_folder();
  return folder;
}

std::vector<std::string> libraries_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".so") paths.push_back(entry.path());
  }
  if (error) reject(fmt::format("cannot list the folder '{}': {}", folder, error.message()));
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace wavefuse::core
