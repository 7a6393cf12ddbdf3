#include "emulator/host_kernel.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <sstream>

#include "emulator/fibers.hpp"
#include "target/cache/disk_cache.hpp"
#include "target/cuda/codegen/generate.hpp"

namespace wavefuse::emulator {
namespace {

constexpr std::size_t shared_capacity = 256 << 10;

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace

HostKernel::HostKernel(const core::Launch& launch) {
  const std::string text =
      fmt::format("{}\n{}\nextern \"C\" void enter(const unsigned long long* slots) {{ call_kernel({}, slots); }}\n",
                  read_file(PRELUDE), core::with_headers(launch.source), launch.entry);
  std::string folder = std::filesystem::temp_directory_path() / "wavefuse-emulator-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot create " + folder);
  const std::string library = folder + "/kernel.so";
  const core::DiskCache cache("emulated");
  if (const auto cached = cache.find(text)) {
    std::ofstream(library, std::ios::binary) << *cached;
  } else {
    std::ofstream(folder + "/kernel.cpp") << text;
    const std::string command = fmt::format(
        "'{0}' -std=c++17 -w -shared -fPIC -Wl,-Bsymbolic -o '{1}' '{2}/kernel.cpp'", HOST_COMPILER, library, folder);
    if (std::system(command.c_str()) != 0) throw std::runtime_error("cannot compile " + folder + "/kernel.cpp");
    cache.store(text, read_file(library));
  }
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  library_ = {handle, dlclose};
  std::filesystem::remove_all(folder);
}

void HostKernel::run(const core::Launch& launch, const std::vector<std::uint64_t>& arguments) const {
  // A kernel's position and shared memory are globals, and a stream's chunks come from several threads.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  auto& position = *static_cast<Position*>(dlsym(library_.get(), "position"));
  auto* const shared = static_cast<unsigned char*>(dlsym(library_.get(), "shared"));
  const auto enter = reinterpret_cast<void (*)(const std::uint64_t*)>(dlsym(library_.get(), "enter"));
  position.block_size = launch.threads;
  position.grid_size = launch.blocks;
  std::memset(shared, 0xff, shared_capacity);
  for (position.block = 0; position.block < position.grid_size; position.block++) {
    std::memset(shared, 0xff, launch.shared_bytes);  // NaN, for whatever is read before it is written
    run_block(position, position.block % 2 == 1, [&] { enter(arguments.data()); });
  }
  if (std::any_of(shared + launch.shared_bytes, shared + shared_capacity,
                  [](unsigned char byte) { return byte != 0xff; })) {
    throw std::logic_error("a kernel wrote past its shared memory");
  }
}

}  // namespace wavefuse::emulator
