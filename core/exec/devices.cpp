#include "runtime/devices.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "registry/library.hpp"

namespace wavefuse::core {
namespace {

// Saves loading the CUDA libraries, which are large, where they could do nothing.
bool has_gpu_driver() { return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE) != nullptr; }

std::string module_path(std::string_view name) { return fmt::format("{}/libwavefuse_{}.so", modules_folder(), name); }

std::string file_of(const void* function) {
  Dl_info info{};
  return dladdr(function, &info) != 0 ? info.dli_fname : "";
}

int best_gpu() {
  const std::vector<DeviceInfo> gpus = backend("cuda").devices();
  const auto fewer = [](const DeviceInfo& a, const DeviceInfo& b) { return a.limits.processors < b.limits.processors; };
  return static_cast<int>(std::max_element(gpus.begin(), gpus.end(), fewer) - gpus.begin());
}

}  // namespace

DeviceChoice parse_device(std::string_view text) {
  using Kind = DeviceChoice::Kind;
  if (text == "auto") return {Kind::automatic};
  if (text == "cpu") return {Kind::cpu};
  DeviceChoice choice{Kind::cuda};
  bool valid = text.starts_with("cuda");
  const char* const end = text.data() + text.size();
  for (const char* at = valid ? text.data() + 4 : end; valid && at != end;) {
    const char separator = choice.indices.empty() ? ':' : ',';
    const auto result = std::from_chars(at + 1, end, choice.indices.emplace_back());
    valid = *at == separator && result.ec == std::errc() && choice.indices.back() >= 0;
    at = result.ptr;
  }
  if (!valid) reject(fmt::format("unknown device '{}'", text), "choose from: auto, cpu, cuda, cuda:N, cuda:N,M");
  return choice;
}

Backend& backend(std::string_view name) {
  const std::string path = module_path(name);
  if (access(path.c_str(), F_OK) != 0) {
    throw Error(Fault::running, fmt::format("this build has no {} back end", name),
                name == "cuda" ? "install a CUDA Toolkit, version 12 or later, and build again" : "build every target");
  }
  try {
    const Library module = open_library(path, "wavefuse_backend", true);
    if (module.entry == nullptr) reject("it is not a back end");
    return *reinterpret_cast<decltype(&wavefuse_backend)>(module.entry)();
  } catch (const Error& error) {
    throw Error(Fault::running, fmt::format("cannot load '{}': {}", path, error.what()));
  }
}

void warn_of_library_clash(const DeviceInfo& device, const Warn& warn) {
  const std::unique_ptr<void, int (*)(void*)> module(
      dlopen(module_path(device.limits.gpu ? "cuda" : "cpu").c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  for (const char* function : {"fftw_execute", "fftwf_execute", "cufftCreate"}) {
    const void* const ours = module ? dlsym(module.get(), function) : nullptr;
    const void* const hosts = dlsym(RTLD_DEFAULT, function);
    if (ours == nullptr || hosts == nullptr || ours == hosts) continue;
    warn(fmt::format("this program has loaded '{}', which takes the place of '{}'; if results or plans fail, that "
                     "clash is the likely cause",
                     file_of(hosts), file_of(ours)),
         {});
  }
}

std::unique_ptr<Device> open_device(const DeviceChoice& choice, int threads) {
  if (choice.indices.size() > 1) reject("this needs a single device, not a list");
  if (choice.kind == DeviceChoice::Kind::cuda) {
    return backend("cuda").open(choice.indices.empty() ? best_gpu() : choice.indices.front(), threads);
  }
  int gpu = -1;
  try {
    if (choice.kind == DeviceChoice::Kind::automatic && has_gpu_driver()) gpu = best_gpu();
  } catch (const Error&) {  // `wavefuse devices` says why there is none
  }
  return gpu >= 0 ? backend("cuda").open(gpu, threads) : backend("cpu").open(0, threads);
}

}  // namespace wavefuse::core
