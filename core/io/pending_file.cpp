#include "io/pending_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>

#include "frontend/config/text.hpp"
#include "ir/error.hpp"

namespace wavefuse::core {
namespace {

namespace fs = std::filesystem;

// For the signal handler. A file that finds no free slot is only left behind if a signal comes.
std::array<std::atomic<const char*>, 1024> pending_paths;

void exchange_slot(const char* from, const char* to) {
  for (auto& slot : pending_paths) {
    if (const char* expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

[[noreturn]] void cannot_write(Fault fault, const std::string& path, int code, std::string hint = {}) {
  throw Error(fault, fmt::format("cannot write '{}': {}", path, std::generic_category().message(code)),
              std::move(hint));
}

bool is_written_directly(const std::string& path) {
  struct stat status {};
  return is_standard_output(path) || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/") || (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

}  // namespace

PendingFile::PendingFile(const std::string& destination) : destination_(destination) {
  if (is_written_directly(destination)) return;
  destination_ = real_path(destination);
  const fs::path folder = fs::path(destination_).parent_path();
  static std::atomic<unsigned> counter;
  int descriptor = -1;
  do {
    temporary_ = folder / fmt::format(".wavefuse-{}-{}.part", getpid(), counter++);
    descriptor = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor < 0) cannot_write(Fault::running, destination, errno);
  exchange_slot(nullptr, temporary_.c_str());
  if (struct stat earlier{}; stat(destination_.c_str(), &earlier) == 0) fchmod(descriptor, earlier.st_mode & 0777U);
  close(descriptor);
}

PendingFile::~PendingFile() {
  if (!temporary_.empty() && !borrowed_) unlink(temporary_.c_str());
  forget();
}

void PendingFile::forget() {
  if (!temporary_.empty()) exchange_slot(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void PendingFile::flush() const {
  if (temporary_.empty()) return;
  const int descriptor = open(temporary_.c_str(), O_RDONLY | O_CLOEXEC);
  const int code = descriptor < 0 || fdatasync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (code != 0 && code != EINVAL) cannot_write(Fault::running, destination_, code);
}

void PendingFile::publish() {
  if (temporary_.empty()) return;
  if (rename(temporary_.c_str(), destination_.c_str()) != 0) cannot_write(Fault::running, destination_, errno);
  forget();
}

void check_writable(const std::string& destination) {
  if (is_standard_output(destination) || !scheme_of(destination).empty()) return;
  std::error_code ignored;
  if (fs::is_directory(destination, ignored)) cannot_write(Fault::input, destination, EISDIR);
  if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) cannot_write(Fault::input, destination, errno);
  const std::string folder = fs::path(real_path(destination)).parent_path();
  if (!is_written_directly(destination) && access(folder.c_str(), W_OK | X_OK) != 0) {
    const int code = errno;
    cannot_write(Fault::input, destination, code, code == ENOENT ? fmt::format("create the folder '{}'", folder) : "");
  }
}

std::string real_path(const std::string& path) {
  std::error_code error;
  fs::path place = fs::absolute(path, error);
  // A link's target may not exist yet, and weakly_canonical would stop short of it.
  for (int links = 0; links < 40 && fs::is_symlink(place, error); ++links) {
    place = place.parent_path() / fs::read_symlink(place, error);
  }
  const fs::path canonical = fs::weakly_canonical(place, error);
  return error ? place : canonical;
}

bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1"; }

void remove_pending_files() {
  for (const auto& slot : pending_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace wavefuse::core
