#include "formats/live/receiver.hpp"
#include "formats/live/sender.hpp"

namespace wavefuse::plugins {

struct Tcp {
  static constexpr auto doc = "Samples with no header, over one TCP connection.";
  static constexpr std::array extensions{"tcp://"};

  static Socket open(const Address& address) {
    return address.flag("listen") ? Socket::listening(address.endpoint(), SOCK_STREAM)
                                  : Socket::connected(address.endpoint());
  }

  static void check_address(const Address& address) {
    address.endpoint();
    address.flag("listen");
  }

  struct Reader : Receiver {
    explicit Reader(const File& file) : Receiver(file, {"listen", "channels"}, stated_datatype(file)) {
      check_address(address());
    }

    void tune(const Tuning& tuning) {
      if (started()) return;
      start(tuning, [this, socket = open(address())]() mutable {
        if (!address().flag("listen")) return receive_stream(socket, true);
        if (stop().wait(socket.fd())) return;
        // The listener closes, so that a second peer is refused.
        const Socket peer = Socket(std::move(socket)).accept();
        receive_stream(peer, true);
      });
    }
  };

  static void negotiate(const File& file, Layout& layout) {
    check_address(Address(file.path(), {"listen"}));
    Sender::negotiate(file, layout);
  }

  class Writer {
   public:
    Writer(const File& file, const Layout& layout) : sender_(file, layout) {
      const Address address(file.path(), {"listen"});
      socket_.emplace(open(address));
      listening_ = address.flag("listen");
    }

    void append(int64_t count, const void* data) {
      if (!peer().send(sender_.encoded(count, data))) fail("the peer has gone: " + system_fault());
    }
    void commit() { ::shutdown(peer().fd(), SHUT_WR); }

   private:
    const Socket& peer() {
      if (std::exchange(listening_, false)) socket_.emplace(socket_->accept());
      return *socket_;
    }

    Sender sender_;
    optional<Socket> socket_;
    bool listening_ = false;
  };
};
WAVEFUSE_PLUGIN(source<Tcp>("tcp"))

}  // namespace wavefuse::plugins
