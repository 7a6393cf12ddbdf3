// Files and pipes, read and written in full or with an error that names the cause.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "formats/common/large_pages.hpp"
#include "formats/common/pipe_wait.hpp"
#include "plugin.hpp"

namespace wavefuse::plugins {

class Descriptor {
 public:
  Descriptor(Descriptor&& other) noexcept
      : name_(std::move(other.name_)), fd_(std::exchange(other.fd_, -1)), size_(other.size_), owned_(other.owned_) {}
  ~Descriptor() {
    if (owned_ && fd_ >= 0) ::close(fd_);
  }

  int fd() const { return fd_; }
  // Standard input and output never count as seekable, since they may not stand at a file's start.
  bool seekable() const { return size_ >= 0; }
  // At the time of opening.
  int64_t size() const { return size_; }

 protected:
  Descriptor(std::string name, const std::string& path, int flags) : name_(std::move(name)) {
    const bool standard = path == "-";
    const int stream = flags == O_RDONLY ? STDIN_FILENO : STDOUT_FILENO;
    fd_ = standard ? stream : ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (fd_ < 0) fault("open");
    struct stat status {};
    if (::fstat(fd_, &status) == 0 && S_ISREG(status.st_mode) && !standard) size_ = status.st_size;
    owned_ = !standard;
  }

  [[noreturn]] void fault(const char* action) const {
    fail(text("cannot ", action, " '", name_, "': ", std::generic_category().message(errno)));
  }

  // Repeats `step(bytes done)` until all are done or it gives 0.
  template <class Step>
  int64_t transfer(int64_t bytes, const char* action, const Step& step) const {
    int64_t done = 0;
    while (done < bytes) {
      const ssize_t moved = step(done);
      if (moved == 0) break;
      if (moved < 0 && errno != EINTR) fault(action);
      if (moved > 0) done += moved;
    }
    return done;
  }

  // Closing can report a write that failed late.
  void finish() {
    if (owned_ && ::close(std::exchange(fd_, -1)) != 0) fault("write");
  }

 private:
  std::string name_;
  int fd_ = -1;
  int64_t size_ = -1;
  bool owned_ = false;
};

class InputFile : public Descriptor {
 public:
  explicit InputFile(const std::string& path) : Descriptor(path, path, O_RDONLY) {
    if (!seekable()) wait_.emplace(fd());
  }

  // Makes a pipe end with what has arrived. It is safe on any thread, and in a signal handler.
  void cancel() const noexcept {
    if (wait_) wait_->cancel();
  }

  // Gives fewer bytes only at the end. On a pipe, reads must be consecutive.
  int64_t read(int64_t offset, int64_t bytes, void* data) const {
    char* const first = static_cast<char*>(data);
    return transfer(bytes, "read", [&](int64_t done) {
      return seekable() ? ::pread(fd(), first + done, bytes - done, offset + done)
                        : wait_->read(first + done, bytes - done);
    });
  }

  std::string read_all() const {
    std::string content;
    for (int64_t piece = seekable() ? size() + 1 : 1 << 16;; piece *= 2) {
      const auto have = static_cast<int64_t>(content.size());
      reserve_large(content, have + piece);
      content.resize(have + piece);
      const int64_t got = read(have, piece, content.data() + have);
      content.resize(have + got);
      if (got < piece) return content;
    }
  }

 private:
  mutable optional<PipeWait> wait_;
};

class OutputFile : public Descriptor {
 public:
  OutputFile(const File& file, const std::string& path)
      : Descriptor(path, path == "-" ? path : file.writable_path(path), O_WRONLY | O_CREAT | O_TRUNC) {}
  explicit OutputFile(const File& file) : OutputFile(file, file.path()) {}

  // A file that has been started at `path`. Messages call it `name`.
  static OutputFile extending(const std::string& name, const std::string& path) {
    OutputFile output(name, path);
    ::lseek(output.fd(), 0, SEEK_END);
    return output;
  }

  // Says that other processes write other parts of the file, and where the next write goes.
  void seek(int64_t offset) { position_ = offset; }

  // Appends, unless an offset is given.
  void write(const void* data, int64_t bytes, int64_t offset = -1) {
    if (offset < 0 && position_ >= 0) offset = std::exchange(position_, position_ + bytes);
    const char* const first = static_cast<const char*>(data);
    lock(F_WRLCK, offset, bytes);
    transfer(bytes, "write", [&](int64_t done) {
      return offset < 0 ? ::write(fd(), first + done, bytes - done)
                        : ::pwrite(fd(), first + done, bytes - done, offset + done);
    });
    lock(F_UNLCK, offset, bytes);
  }
  void write(std::string_view words, int64_t offset = -1) {
    write(words.data(), static_cast<int64_t>(words.size()), offset);
  }
  using Descriptor::finish;

 private:
  OutputFile(const std::string& name, const std::string& path) : Descriptor(name, path, O_WRONLY) {}

  // Without a lock, NFS rounds a write out to whole pages, over a neighbour's bytes. File systems that refuse locks
  // do not, so failure is no fault.
  void lock(short type, int64_t offset, int64_t bytes) const {
    struct flock range {};
    range.l_type = type;
    range.l_start = offset;
    range.l_len = bytes;
    if (position_ >= 0 && bytes > 0) ::fcntl(fd(), F_SETLKW, &range);
  }

  int64_t position_ = -1;
};

}  // namespace wavefuse::plugins
