#pragma once

#include <zmq.h>

#include "formats/live/socket.hpp"

namespace wavefuse::plugins {

class ZmqMessage {
 public:
  ZmqMessage() { zmq_msg_init(&message_); }
  ZmqMessage(const ZmqMessage&) = delete;
  ZmqMessage& operator=(const ZmqMessage&) = delete;
  ~ZmqMessage() { zmq_msg_close(&message_); }

  zmq_msg_t* get() { return &message_; }
  ByteView bytes() { return {static_cast<const std::byte*>(zmq_msg_data(&message_)), zmq_msg_size(&message_)}; }

 private:
  zmq_msg_t message_{};
};

// With a context of its own.
class ZmqSocket {
 public:
  explicit ZmqSocket(int type)
      : context_(zmq_ctx_new(), end_context), socket_(zmq_socket(context_.get(), type), zmq_close) {
    if (!socket_) fault("open a socket");
    set(ZMQ_LINGER, 0);
  }

  template <class Value>
  void set(int option, Value value) const {
    zmq_setsockopt(socket_.get(), option, &value, sizeof value);
  }
  void subscribe(const std::string& key) const { zmq_setsockopt(socket_.get(), ZMQ_SUBSCRIBE, key.data(), key.size()); }

  void connect(const Endpoint& endpoint) const {
    if (zmq_connect(socket_.get(), spelled(endpoint).c_str()) != 0) fault("connect");
  }
  void bind(const Endpoint& endpoint) const {
    if (zmq_bind(socket_.get(), spelled(endpoint).c_str()) != 0) fault("listen");
  }

  // Waits for a message, or for the flag.
  void wait(const Stop& stop) const {
    std::array watched{zmq_pollitem_t{socket_.get(), 0, ZMQ_POLLIN}, zmq_pollitem_t{nullptr, stop.fd(), ZMQ_POLLIN}};
    if (zmq_poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR) fault("wait");
  }

  // Gives a message's last part, since a key may come before it. False if none is waiting.
  bool receive(ZmqMessage& message, int flags) const {
    while (true) {
      const bool got = zmq_msg_recv(message.get(), socket_.get(), flags) >= 0;
      if (got && zmq_msg_more(message.get()) == 0) return true;
      if (!got && errno == EAGAIN) return false;
      if (!got && errno != EINTR) fault("receive");
    }
  }

  void send(ByteView bytes, int flags = 0) const {
    while (zmq_send(socket_.get(), bytes.data(), bytes.size(), flags) < 0) {
      if (errno != EINTR) fault("send");
    }
  }

 private:
  [[noreturn]] static void fault(const char* action) { fail(text("cannot ", action, ": ", zmq_strerror(errno))); }

  static void end_context(void* context) {
    while (zmq_ctx_term(context) != 0 && errno == EINTR) continue;
  }

  // ZeroMQ binds only to numbers, and would try an unknown name again for ever.
  std::string spelled(const Endpoint& endpoint) const {
    const Resolved places = resolve(endpoint, SOCK_STREAM);
    const addrinfo* place = places.get();
    while (place->ai_family != AF_INET && place->ai_next != nullptr) place = place->ai_next;
    std::array<char, NI_MAXHOST> host{};
    ::getnameinfo(place->ai_addr, place->ai_addrlen, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    const bool wide = place->ai_family == AF_INET6;
    set(ZMQ_IPV6, wide ? 1 : 0);
    return text("tcp://", wide ? "[" : "", host.data(), wide ? "]:" : ":", endpoint.port);
  }

  std::unique_ptr<void, void (*)(void*)> context_;
  std::unique_ptr<void, int (*)(void*)> socket_;
};

}  // namespace wavefuse::plugins
