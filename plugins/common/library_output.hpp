// An output for a library that opens a path and seeks in it. A file for a FIFO or a device is put together in memory.
#pragma once

#include <sys/mman.h>

#include <string>

#include "common/descriptors.hpp"

namespace wavefuse::plugins {

class LibraryOutput {
 public:
  explicit LibraryOutput(const File& file) : file_(file), path_(file.writable_path(file.path())) {
    struct stat status {};
    if (::stat(path_.c_str(), &status) != 0 || S_ISREG(status.st_mode)) return;
    memory_ = ::memfd_create("wavefuse", MFD_CLOEXEC);
    if (memory_ < 0) fail(text("cannot write '", file.path(), "': ", std::generic_category().message(errno)));
    path_ = text("/proc/self/fd/", memory_);
  }
  LibraryOutput(const LibraryOutput&) = delete;
  LibraryOutput& operator=(const LibraryOutput&) = delete;
  ~LibraryOutput() {
    if (memory_ >= 0) ::close(memory_);
  }

  const std::string& path() const { return path_; }

  // Call it once the library has closed the file.
  void finish() const {
    if (memory_ < 0) return;
    OutputFile output(file_);
    output.write(InputFile(path_).read_all());
    output.finish();
  }

 private:
  File file_;
  std::string path_;
  int memory_ = -1;
};

}  // namespace wavefuse::plugins
