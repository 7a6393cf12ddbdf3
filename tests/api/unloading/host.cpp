#include <dlfcn.h>

#include <filesystem>

#include "usage.hpp"

TEST_CASE("a host that loads, runs and unloads the library 100 times keeps its memory flat") {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "libunloadable.so";
  for (const std::string& device : test_devices()) {
    const auto cycle = [&] {
      void* module = dlopen(path.c_str(), RTLD_NOW);
      REQUIRE_MESSAGE(module != nullptr, std::string(dlerror()));
      CHECK(reinterpret_cast<float (*)(const char*)>(dlsym(module, "first_bin"))(device.c_str()) == 4096);
      dlclose(module);
      CHECK(dlopen("libwavefuse.so", RTLD_NOW | RTLD_NOLOAD) == nullptr);
    };
    for (int i = 0; i < 5; ++i) cycle();
    const FlatMemory flat(device);
    for (int i = 0; i < 100; ++i) cycle();
  }
}
