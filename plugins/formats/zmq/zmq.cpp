#include "formats/live/receiver.hpp"
#include "formats/live/sender.hpp"
#include "formats/zmq/tags.hpp"
#include "formats/zmq/zmq_socket.hpp"

namespace wavefuse::plugins {

struct ZmqSource {
  static constexpr auto doc = "Samples from a ZeroMQ PUB or PUSH socket, such as GNU Radio's.";
  static constexpr std::array extensions{"zmq+sub://", "zmq+pull://"};

  class Reader : public Receiver {
   public:
    explicit Reader(const File& file) : Receiver(file, {"key", "tags", "channels"}, stated_datatype(file)) {
      address().endpoint();
      address().flag("tags");
      if (address().word("key") && pulls()) fail("only zmq+sub:// takes a 'key'");
    }

    void tune(const Tuning& tuning) {
      if (started()) return;
      ZmqSocket socket(pulls() ? ZMQ_PULL : ZMQ_SUB);
      socket.set(ZMQ_MAXMSGSIZE, int64_t{1} << 26);
      socket.set(ZMQ_RCVHWM, 16);
      if (!pulls()) socket.subscribe(address().word("key").value_or(""));
      socket.connect(address().endpoint());
      start(tuning, [this, socket = std::move(socket), rate = tuning.rate] { receive(socket, rate); });
    }

   private:
    // Where the stream stands, by the headers that come with tags.
    struct Place {
      GapAllowance allowance;
      optional<std::uint64_t> next = {};
    };

    bool pulls() const { return address().scheme() == "zmq+pull://"; }

    void receive(const ZmqSocket& socket, double rate) const {
      const bool tagged = address().flag("tags");
      Place place{GapAllowance(rate * static_cast<double>(sample_bytes()))};
      ZmqMessage message;
      for (int last_messages = 64; last_messages > 0; last_messages -= cancelled() ? 1 : 0) {
        if (!socket.receive(message, ZMQ_DONTWAIT)) {
          socket.wait(stop());
          continue;
        }
        if (message.bytes().empty()) return;
        const optional<TaggedMessage> header = TaggedMessage::parse(message.bytes());
        const ByteView samples = tagged && header ? header->samples() : message.bytes();
        if (tagged && !header) {
          file().warn("a message was ignored, since it has no valid header of tags");
        } else if (std::ssize(samples) % sample_bytes() != 0) {
          file().warn(text("a message was ignored, since it does not hold whole samples",
                           header && !tagged ? "; it has tags, so add ?tags to the address" : ""));
        } else {
          if (tagged) follow(place, header->offset(), std::ssize(samples));
          backlog().put(samples, pulls());
        }
      }
    }

    void follow(Place& place, std::uint64_t offset, int64_t bytes) const {
      const double now = seconds_now();
      const auto missing = static_cast<int64_t>(offset - place.next.value_or(offset));
      if (place.allowance.spend(static_cast<double>(missing) * static_cast<double>(sample_bytes()), now)) {
        backlog().skip(missing * sample_bytes());
      } else {
        file().warn("the sender started again, and the signal goes on with no zeros for the time between");
      }
      place.allowance.arrived(bytes, now);
      place.next = offset + bytes / sample_bytes();
    }
  };
};

struct ZmqSink {
  static constexpr auto doc = "Samples for ZeroMQ SUB or PULL sockets, such as GNU Radio's.";
  static constexpr std::array extensions{"zmq+pub://", "zmq+push://"};

  static Address address_of(const File& file) {
    using Words = std::vector<std::string>;
    return {file.path(), file.path().starts_with("zmq+pub:") ? Words{"key", "wait", "speed"} : Words{"speed"}};
  }

  static void negotiate(const File& file, Layout& layout) {
    Sender::negotiate(file, layout);
    const Address address = address_of(file);
    address.endpoint();
    address.flag("wait");
    const Pace checked(address, layout);
  }

  class Writer {
   public:
    Writer(const File& file, const Layout& layout)
        : sender_(file, layout),
          address_(address_of(file)),
          publishes_(address_.scheme() == "zmq+pub://"),
          awaits_subscriber_(address_.flag("wait")),
          row_bytes_(std::max<int64_t>(row_bytes(layout), 1)),
          socket_(awaits_subscriber_ ? ZMQ_XPUB
                  : publishes_       ? ZMQ_PUB
                                     : ZMQ_PUSH) {
      if (publishes_ || address_.word("speed")) pace_.emplace(address_, layout);
      socket_.set(ZMQ_SNDHWM, publishes_ ? 1000 : 16);
      socket_.bind(address_.endpoint());
    }

    void append(int64_t count, const void* data) {
      const std::size_t most = std::max<int64_t>((1 << 15) / row_bytes_, 1) * row_bytes_;
      for (ByteView bytes = sender_.encoded(count, data); !bytes.empty();) {
        const ByteView part = bytes.first(std::min(bytes.size(), most));
        send(part);
        bytes = bytes.subspan(part.size());
      }
    }

    // A subscriber that has stalled is not waited for.
    void commit() {
      send({});
      socket_.set(ZMQ_LINGER, publishes_ ? 2000 : -1);
    }

   private:
    void send(ByteView bytes) {
      if (ZmqMessage subscription; std::exchange(awaits_subscriber_, false)) socket_.receive(subscription, 0);
      if (pace_) pace_->wait_to_send(bytes.size());
      if (const optional<std::string> key = address_.word("key"))
        socket_.send(std::as_bytes(std::span(*key)), ZMQ_SNDMORE);
      socket_.send(bytes);
    }

    Sender sender_;
    Address address_;
    bool publishes_;
    bool awaits_subscriber_;
    int64_t row_bytes_;
    optional<Pace> pace_;
    ZmqSocket socket_;
  };
};
WAVEFUSE_PLUGIN(source<ZmqSource>("zmq_source"), format<ZmqSink>("zmq_sink"))

}  // namespace wavefuse::plugins
