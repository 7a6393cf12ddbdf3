#include "viewer.hpp"

#include <dlfcn.h>

#include "messages.hpp"

namespace wavefuse::cli {

std::unique_ptr<Viewer> load_viewer(Job& job, const std::string& title) {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&version), &library);
  const std::string file = library.dli_fname;
  const std::string path = file.substr(0, file.rfind('/') + 1) + "wavefuse/libwavefuse_view.so";
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) {
    refuse("--view needs a module that cannot be loaded: " + std::string(dlerror()),  // NOLINT(concurrency-mt-unsafe)
           "install libcivetweb-dev and build again");
  }
  return std::unique_ptr<Viewer>(
      reinterpret_cast<decltype(&wavefuse_viewer)>(dlsym(module, "wavefuse_viewer"))(job, title));
}

}  // namespace wavefuse::cli
