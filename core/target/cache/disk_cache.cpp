#include "target/cache/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <random>
#include <tuple>
#include <vector>

namespace wavefuse::core {
namespace {

// An entry's file is this, the key, then the value.
struct Header {
  std::uint64_t key_bytes;
  std::uint64_t checksum;  // of the key and the value
};

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

// FNV-1a.
std::uint64_t hash(std::string_view text, std::uint64_t state = 0xcbf29ce484222325U) {
  for (const char letter : text) state = (state ^ static_cast<unsigned char>(letter)) * 0x100000001b3U;
  return state;
}

std::string file_name(std::string_view key) { return std::to_string(hash(key)); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string cache_root() {
  if (auto root = environment("WAVEFUSE_CACHE_DIR"); !root.empty()) return root;
  if (auto root = environment("XDG_CACHE_HOME"); root.starts_with('/')) return root + "/wavefuse";
  if (auto home = environment("HOME"); !home.empty()) return home + "/.cache/wavefuse";
  return "";
}

void make_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

// Entries hold code that will run, so nothing that another user could have written is trusted.
bool is_private(const Descriptor& file, struct stat& status) {
  return fstat(file.get(), &status) == 0 && status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Descriptor open_folder(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written <= 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

// Files that a killed writer left behind count too, and so go in their turn.
void evict(const std::string& path, std::uint64_t capacity) {
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(opendir(path.c_str()), close_listing);
  if (!listing) return;

  std::vector<std::tuple<std::int64_t, std::int64_t, std::uint64_t, std::string>> files;
  std::uint64_t total = 0;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat status {};
    if (fstatat(dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    const bool ours = std::strspn(entry->d_name, "0123456789.") == std::strlen(entry->d_name);
    if (!ours || !S_ISREG(status.st_mode)) continue;
    files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size, entry->d_name);
    total += status.st_size;
  }
  if (total <= capacity) return;

  std::sort(files.begin(), files.end());
  for (const auto& [seconds, nanoseconds, bytes, name] : files) {
    if (total <= capacity) break;
    unlinkat(dirfd(listing.get()), name.c_str(), 0);
    total -= bytes;
  }
}

}  // namespace

DiskCache::DiskCache(std::string kind, std::uint64_t capacity) : folder_(cache_root()), capacity_(capacity) {
  if (!folder_.empty()) folder_ += "/" + std::move(kind);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  struct stat status {};
  const Descriptor folder = open_folder(folder_);
  if (!is_private(folder, status)) return std::nullopt;
  const Descriptor file(openat(folder.get(), file_name(key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!is_private(file, status)) return std::nullopt;
  const auto bytes = static_cast<std::uint64_t>(status.st_size);
  if (bytes < sizeof(Header) + key.size() || bytes > capacity_) return std::nullopt;

  Header header{};
  std::string body(bytes - sizeof header, '\0');
  if (read(file.get(), &header, sizeof header) != sizeof header) return std::nullopt;
  if (read(file.get(), body.data(), body.size()) != static_cast<ssize_t>(body.size())) return std::nullopt;
  if (header.key_bytes != key.size() || !body.starts_with(key) || header.checksum != hash(body)) return std::nullopt;
  futimens(file.get(), nullptr);
  return body.substr(key.size());
}

void DiskCache::store(std::string_view key, std::string_view value) const {
  if (folder_.empty() || sizeof(Header) + key.size() + value.size() > capacity_) return;
  make_folders(folder_);
  struct stat status {};
  const Descriptor folder = open_folder(folder_);
  if (!is_private(folder, status)) return;

  const Header header{key.size(), hash(value, hash(key))};
  std::array<char, sizeof header> head{};
  std::memcpy(head.data(), &header, sizeof header);

  const std::string name = file_name(key);
  const std::string draft = name + "." + std::to_string(std::random_device()());
  const Descriptor file(
      openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file.get() < 0) return;
  const bool whole = write_all(file, {head.data(), head.size()}) && write_all(file, key) && write_all(file, value);
  if (!whole || renameat(folder.get(), draft.c_str(), folder.get(), name.c_str()) != 0) {
    unlinkat(folder.get(), draft.c_str(), 0);
  }
  evict(folder_, capacity_);
}

}  // namespace wavefuse::core
