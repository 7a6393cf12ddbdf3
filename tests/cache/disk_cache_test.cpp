#include "target/cache/disk_cache.hpp"

#include <doctest/doctest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

namespace {

namespace fs = std::filesystem;
using wavefuse::core::DiskCache;

struct EmptyCache {
  EmptyCache() {
    std::string pattern = fs::temp_directory_path() / "wavefuse-cache-XXXXXX";
    root = mkdtemp(pattern.data());
    setenv("WAVEFUSE_CACHE_DIR", root.c_str(), 1);
  }
  ~EmptyCache() { fs::remove_all(root); }

  std::vector<fs::path> files() const { return {fs::directory_iterator(root / "kind"), fs::directory_iterator()}; }

  fs::path root;
};

// Root ignores permissions, so it takes another identity for a while.
struct OrdinaryUser {
  bool switched = geteuid() == 0 && seteuid(65534) == 0;
  ~OrdinaryUser() {
    if (switched && seteuid(0) != 0) std::abort();
  }
};

TEST_CASE_FIXTURE(EmptyCache, "a value is found under exactly its key and kind") {
  const std::string key(100000, 'k');
  const std::string value("a\0b", 3);
  DiskCache("kind").store(key, "earlier");
  DiskCache("kind").store(key, value);
  CHECK(DiskCache("kind").find(key) == value);
  CHECK_FALSE(DiskCache("kind").find(key + "k"));
  CHECK_FALSE(DiskCache("other").find(key));
}

TEST_CASE_FIXTURE(EmptyCache, "the folder follows the environment") {
  unsetenv("WAVEFUSE_CACHE_DIR");
  setenv("HOME", (root / "home").c_str(), 1);
  setenv("XDG_CACHE_HOME", (root / "xdg").c_str(), 1);
  DiskCache("kind").store("key", "value");
  CHECK(fs::exists(root / "xdg/wavefuse/kind"));

  unsetenv("XDG_CACHE_HOME");
  DiskCache("kind").store("key", "value");
  CHECK(fs::exists(root / "home/.cache/wavefuse/kind"));

  unsetenv("HOME");
  DiskCache("kind").store("key", "value");
  CHECK_FALSE(DiskCache("kind").find("key"));
}

TEST_CASE_FIXTURE(EmptyCache, "entries are private, and those that others could write are not trusted") {
  const DiskCache cache("kind");
  cache.store("key", "value");
  CHECK(fs::status(root / "kind").permissions() == fs::perms::owner_all);
  CHECK(fs::status(files().at(0)).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  for (const fs::path& path : {root / "kind", files().at(0)}) {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    CHECK_FALSE(cache.find("key"));
    fs::permissions(path, fs::perms::others_write, fs::perm_options::remove);
    CHECK(cache.find("key") == "value");
  }
}

TEST_CASE_FIXTURE(EmptyCache, "damage anywhere in an entry is a miss, and the next store mends it") {
  const DiskCache cache("kind");
  cache.store("key", "value");
  const fs::path file = files().at(0);
  for (std::uintmax_t at = 0; at < fs::file_size(file); ++at) {
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = stream.seekg(static_cast<std::streamoff>(at)).peek();
    stream.seekp(static_cast<std::streamoff>(at)).put(static_cast<char>(byte ^ 1)).flush();
    CHECK_FALSE(cache.find("key"));
    cache.store("key", "value");
    fs::resize_file(file, at);
    CHECK_FALSE(cache.find("key"));
    cache.store("key", "value");
    CHECK(cache.find("key") == "value");
  }
  fs::remove(file);
  REQUIRE(mkfifo(file.c_str(), S_IRWXU) == 0);
  CHECK_FALSE(cache.find("key"));
}

TEST_CASE_FIXTURE(EmptyCache, "a read-only cache still answers, and takes nothing new") {
  fs::permissions(root, fs::perms::all);
  const OrdinaryUser user;
  const DiskCache cache("kind");
  cache.store("old", "value");
  fs::permissions(root / "kind", fs::perms::owner_write, fs::perm_options::remove);
  cache.store("new", "value");
  CHECK(cache.find("old") == "value");
  CHECK_FALSE(cache.find("new"));
  fs::permissions(root / "kind", fs::perms::owner_all);
}

TEST_CASE_FIXTURE(EmptyCache, "past its capacity the entry that was used longest ago goes") {
  const DiskCache cache("kind", 3500);
  const std::string value(1000, 'v');
  for (const char* key : {"a", "b", "c"}) {
    cache.store(key, value);
    for (const auto& file : files()) fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  }
  CHECK(cache.find("a"));
  cache.store("d", value);
  cache.store("too large", std::string(4000, 'v'));
  CHECK(files().size() == 3);
  CHECK(cache.find("a"));
  CHECK_FALSE(cache.find("b"));
}

TEST_CASE_FIXTURE(EmptyCache, "readers see whole values while others write") {
  std::atomic<int> faults = 0;
  {
    std::vector<std::jthread> threads;
    for (const char letter : {'a', 'b', 'c', 'd'}) {
      threads.emplace_back([&faults, letter] {
        const DiskCache cache("kind");
        for (int round = 0; round < 50; ++round) {
          cache.store("key", std::string(20000, letter));
          const std::string found = cache.find("key").value_or("?");
          if (found != std::string(20000, found[0])) ++faults;
        }
      });
    }
  }
  CHECK(faults == 0);
  CHECK(files().size() == 1);
}

}  // namespace
