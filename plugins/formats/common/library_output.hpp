// An output for a library that opens a path and seeks in it. A file for a FIFO or a device is first put together in
// the temporary folder.
#pragma once

#include <cstdlib>
#include <string>

#include "formats/common/descriptors.hpp"

namespace wavefuse::plugins {

class LibraryOutput {
 public:
  explicit LibraryOutput(const File& file) : file_(file), path_(file.writable_path(file.path())) {
    struct stat status {};
    if (::stat(path_.c_str(), &status) != 0 || S_ISREG(status.st_mode)) return;
    const char* const folder = ::secure_getenv("TMPDIR");
    path_ = text(folder != nullptr && *folder != 0 ? folder : "/tmp", "/wavefuse-XXXXXX");
    const int fd = ::mkstemp(path_.data());
    if (fd < 0) fail(text("cannot write '", path_, "': ", std::generic_category().message(errno)));
    ::close(fd);
    temporary_ = true;
  }
  LibraryOutput(const LibraryOutput&) = delete;
  LibraryOutput& operator=(const LibraryOutput&) = delete;
  ~LibraryOutput() {
    if (temporary_) ::unlink(path_.c_str());
  }

  const std::string& path() const { return path_; }

  // For writing after what it already holds.
  OutputFile extended() const { return OutputFile::extending(file_.path(), path_); }

  // Whether it will take the place of a regular file, if there is one.
  bool replaces() const { return !temporary_ && path_ != file_.path(); }

  // Call it once the library has closed the file.
  void finish() const {
    if (!temporary_) return;
    OutputFile output(file_);
    output.write(InputFile(path_).read_all());
    output.finish();
  }

 private:
  File file_;
  std::string path_;
  bool temporary_ = false;
};

}  // namespace wavefuse::plugins
