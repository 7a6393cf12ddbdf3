// Sockets, and waiting for them in a way that a signal handler can end.
#pragma once

#include <netdb.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <span>
#include <system_error>
#include <utility>

#include "formats/live/address.hpp"

namespace wavefuse::plugins {

using ByteView = std::span<const std::byte>;

inline std::string system_fault() { return std::generic_category().message(errno); }

using Resolved = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

inline Resolved resolve(const Endpoint& endpoint, int type) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = type};
  addrinfo* found = nullptr;
  const int code = ::getaddrinfo(endpoint.host.c_str(), text(endpoint.port).c_str(), &hints, &found);
  if (code != 0) fail(text("cannot find the host: ", ::gai_strerror(code)));
  return {found, ::freeaddrinfo};
}

class Socket {
 public:
  explicit Socket(int fd) : fd_(fd) {}
  explicit Socket(const addrinfo& place) : fd_(::socket(place.ai_family, place.ai_socktype | SOCK_CLOEXEC, 0)) {}
  Socket(Socket&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Socket() {
    if (fd_ >= 0) ::close(fd_);
  }

  static Socket connected(const Endpoint& endpoint) {
    return open(endpoint, SOCK_STREAM, "connect", [](const Socket& socket, const addrinfo& to) {
      return ::connect(socket.fd_, to.ai_addr, to.ai_addrlen);
    });
  }

  static Socket listening(const Endpoint& endpoint, int type) {
    return open(endpoint, type, "listen", [&](const Socket& socket, const addrinfo& at) {
      if (type == SOCK_STREAM) socket.set(SO_REUSEADDR, 1);
      if (::bind(socket.fd_, at.ai_addr, at.ai_addrlen) != 0) return -1;
      return type == SOCK_STREAM ? ::listen(socket.fd_, 1) : 0;
    });
  }

  int fd() const { return fd_; }
  void set(int option, int value) const { ::setsockopt(fd_, SOL_SOCKET, option, &value, sizeof value); }

  Socket accept() const {
    Socket peer(::accept4(fd_, nullptr, nullptr, SOCK_CLOEXEC));
    if (peer.fd_ < 0) fail("cannot accept the peer: " + system_fault());
    return peer;
  }

  // False, with errno set, if the peer has gone.
  [[nodiscard]] bool send(ByteView bytes) const {
    while (!bytes.empty()) {
      const ssize_t sent = ::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      bytes = bytes.subspan(std::max<ssize_t>(sent, 0));
    }
    return true;
  }

 private:
  // A name may stand for several addresses.
  template <class Attempt>
  static Socket open(const Endpoint& endpoint, int type, const char* action, const Attempt& attempt) {
    std::string fault;
    const Resolved places = resolve(endpoint, type);
    for (const addrinfo* place = places.get(); place != nullptr; place = place->ai_next) {
      Socket socket(*place);
      if (socket.fd_ >= 0 && attempt(socket, *place) == 0) return socket;
      fault = system_fault();
    }
    fail(text("cannot ", action, ": ", fault));
  }

  int fd_;
};

// A flag that wakes whoever waits. Raising it is safe in a signal handler.
class Stop {
 public:
  Stop() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (fd() < 0) fail("too many files are open");
  }

  int fd() const { return event_.fd(); }
  void raise() const noexcept { ::eventfd_write(fd(), 1); }

  // Waits until `other` can be read, or for some milliseconds, or with -1 for ever. Says whether the flag is raised.
  bool wait(int other, int milliseconds = -1) const {
    std::array watched{pollfd{other, POLLIN}, pollfd{fd(), POLLIN}};
    while (::poll(watched.data(), watched.size(), milliseconds) < 0 && errno == EINTR) continue;
    return watched[1].revents != 0;
  }

 private:
  Socket event_;
};

}  // namespace wavefuse::plugins
