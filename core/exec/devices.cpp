#include "exec/devices.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "frontend/registry/library.hpp"

namespace wavefuse::core {
namespace {

// Saves loading the CUDA libraries, which are large, where they could do nothing.
bool has_gpu_driver() { return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE) != nullptr; }

std::string module_path(std::string_view name) { return fmt::format("{}/libwavefuse_{}.so", modules_folder(), name); }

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

std::string cuda_remedy() { return WAVEFUSE_CUDA_REMEDY; }

Backend& backend(std::string_view name) {
  const std::string path = module_path(name);
  if (access(path.c_str(), F_OK) != 0) {
    throw Error(Fault::running, fmt::format("this build has no {} back end", name),
                name == "cuda" ? cuda_remedy() : "build every target");
  }
  try {
    const Library module = open_library(path, "wavefuse_backend", true);
    if (module.entry == nullptr) reject("it is not a back end");
    return *reinterpret_cast<decltype(&wavefuse_backend)>(module.entry)();
  } catch (const Error& error) {
    throw Error(Fault::running, fmt::format("cannot load '{}': {}", path, error.what()),
                name == "cuda" ? cuda_remedy() : "");
  }
}

std::vector<int> usable_gpus(Backend& gpus, const Warn& warn) {
  const std::vector<DeviceInfo> all = gpus.devices();
  std::vector<int> usable;
  std::vector<std::string> obstacles;
  for (int index = 0; index < std::ssize(all); ++index) {
    const std::string obstacle = gpus.obstacle(all[index]);
    if (obstacle.empty()) usable.push_back(index);
    obstacles.push_back(fmt::format("{} ({}): {}", all[index].id, all[index].name, obstacle));
  }
  if (usable.empty() && !all.empty() && warn) {
    warn(fmt::format("using the CPU, since no GPU can be used: {}", joined(obstacles, "; ")), {});
  }
  std::ranges::stable_sort(usable, std::greater(), [&](int index) { return all[index].target.processors; });
  return usable;
}

DeviceChoice resolve(const DeviceChoice& choice, const Warn& warn) {
  using Kind = DeviceChoice::Kind;
  if (choice.kind == Kind::cpu || !choice.indices.empty()) return choice;
  std::vector<int> gpus;
  if (choice.kind == Kind::cuda) {
    gpus = usable_gpus(backend("cuda"), {});
    return {Kind::cuda, gpus.empty() ? std::vector{0} : gpus};
  }
  if (!has_gpu_driver() || access(module_path("cuda").c_str(), F_OK) != 0) return {Kind::cpu};
  Backend* module = nullptr;
  try {
    module = &backend("cuda");
    gpus = usable_gpus(*module, warn);
  } catch (const Error& error) {  // past the loading, `wavefuse devices` says why there is no GPU
    if (module == nullptr && warn) warn(fmt::format("using the CPU: {}; {}", error.what(), error.hint), {});
  }
  return {gpus.empty() ? Kind::cpu : Kind::cuda, gpus};
}

std::unique_ptr<Device> open_device(const DeviceChoice& choice, int threads, const Warn& warn) {
  if (choice.indices.size() > 1) reject("this needs a single device, not a list");
  const std::vector<int> gpus = resolve(choice, warn).indices;
  return gpus.empty() ? backend("cpu").open(0, threads) : backend("cuda").open(gpus.front(), threads);
}

}  // namespace wavefuse::core
