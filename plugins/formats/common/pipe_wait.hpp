// Reading a pipe in a way that another thread, or a signal handler, can end.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "plugin.hpp"

namespace wavefuse::plugins {

class PipeWait {
 public:
  explicit PipeWait(int pipe) : pipe_(pipe), cancelled_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (cancelled_ < 0) fail("too many files are open");
    // A radio drops samples when its pipe is full, as the usual 64 KiB would be while a plan is built.
    ::fcntl(pipe_, F_SETPIPE_SZ, capacity);
  }
  PipeWait(PipeWait&& other) noexcept : pipe_(other.pipe_), cancelled_(std::exchange(other.cancelled_, -1)) {}
  ~PipeWait() {
    if (cancelled_ >= 0) ::close(cancelled_);
  }

  void cancel() const noexcept { ::eventfd_write(cancelled_, 1); }

  // As ::read. Once it is cancelled, the data ends with what was then in the pipe.
  ssize_t read(void* data, int64_t bytes) {
    if (!left_) {
      std::array watched{pollfd{pipe_, POLLIN}, pollfd{cancelled_, POLLIN}};
      if (::poll(watched.data(), watched.size(), -1) < 0) return -1;
      if (watched[1].revents == 0) return ::read(pipe_, data, bytes);
      int waiting = 0;
      ::ioctl(pipe_, FIONREAD, &waiting);
      left_ = std::clamp(waiting, 0, capacity);
    }
    const ssize_t got = *left_ == 0 ? 0 : ::read(pipe_, data, std::min(bytes, *left_));
    *left_ -= std::max<ssize_t>(got, 0);
    return got;
  }

 private:
  static constexpr int capacity = 1 << 20;

  int pipe_;
  int cancelled_;
  optional<int64_t> left_;
};

}  // namespace wavefuse::plugins
