#include <netinet/in.h>

#include "formats/live/receiver.hpp"
#include "formats/live/sender.hpp"
#include "formats/sockets/batch.hpp"
#include "formats/sockets/sequencer.hpp"

namespace wavefuse::plugins {

struct Udp {
  static constexpr auto doc = "Samples in datagrams, as GNU Radio's UDP blocks exchange them.";
  static constexpr std::array extensions{"udp://"};

  static Header header_of(const Address& address) {
    const std::string name = address.word("header").value_or("none");
    if (name != "none" && name != "seq" && name != "seq_size")
      fail(text("unknown header '", name, "'"), "choose from: none, seq, seq_size");
    return name == "none" ? Header::none : name == "seq" ? Header::seq : Header::seq_size;
  }

  // Warns of the first oddity of each kind, and at the end of how many there were.
  struct Arrivals {
    Arrivals(const File& file, Backlog& backlog) : file(file), backlog(backlog) {}
    Arrivals(const Arrivals&) = delete;
    Arrivals& operator=(const Arrivals&) = delete;
    ~Arrivals() {
      for (std::size_t kind = 0; kind < counts.size(); ++kind) {
        if (counts.at(kind) > 1) file.warn(text(counts.at(kind), " times in all, ", words.at(kind)));
      }
    }

    void put(ByteView bytes) { backlog.put(bytes, false); }
    void skip(int64_t bytes) { backlog.skip(bytes); }
    void note(Oddity oddity) {
      const auto kind = static_cast<std::size_t>(oddity);
      if (++counts.at(kind) == 1) file.warn(words.at(kind));
    }

    static constexpr std::array words{
        "a datagram was ignored, since its size does not fit the header and the format",
        "a datagram was ignored, since it came twice or too late",
        "a datagram was ignored, since it came from another sender or had a stray number",
        "the sender started again, and the signal goes on with no zeros for the time between"};
    File file;
    Backlog& backlog;
    std::array<int64_t, words.size()> counts{};
  };

  struct Reader : Receiver {
    explicit Reader(const File& file) : Receiver(file, {"header", "channels"}, stated_datatype(file)) {
      address().endpoint();
      header_of(address());
    }

    void tune(const Tuning& tuning) {
      if (started()) return;
      make_room(tuning);
      Socket socket = Socket::listening(address().endpoint(), SOCK_DGRAM);
      refuse_group(socket);
      socket.set(SO_RCVBUF, 1 << 28);  // or as much as the system allows
      socket.set(SO_RXQ_OVFL, 1);
      start(tuning, [this, socket = std::move(socket), rate = tuning.rate] { receive(socket, rate); });
    }

    // A socket binds to a group's address, but hears nothing until it joins.
    static void refuse_group(const Socket& socket) {
      sockaddr_in6 own{};
      socklen_t size = sizeof own;
      ::getsockname(socket.fd(), reinterpret_cast<sockaddr*>(&own), &size);
      sockaddr_in narrow{};
      std::memcpy(&narrow, &own, sizeof narrow);
      if (own.sin6_family == AF_INET ? IN_MULTICAST(ntohl(narrow.sin_addr.s_addr))
                                     : IN6_IS_ADDR_MULTICAST(&own.sin6_addr))
        fail("multicast groups cannot be received", "have the sender send to this computer's own address");
    }

    void receive(const Socket& socket, double rate) const {
      Arrivals arrivals(file(), backlog());
      Sequencer sequencer(arrivals, header_of(address()), sample_bytes(), rate * static_cast<double>(sample_bytes()));
      DatagramBatch batch;
      std::uint32_t dropped = 0;
      for (int last_batches = 64; !sequencer.ended() && last_batches > 0;) {
        const bool stopping = cancelled();
        const int count = batch.receive(socket);
        const double now = seconds_now();
        for (int i = 0; i < count && !sequencer.ended(); ++i) {
          if (batch.dropped(i) != dropped) {
            file().warn("the system's socket buffer filled, so datagrams were dropped; raise net.core.rmem_max");
            sequencer.overflowed(batch.dropped(i) - dropped);
            dropped = batch.dropped(i);
          }
          sequencer.receive(batch.sender(i), batch.bytes(i), now);
        }
        if (stopping) last_batches = count == DatagramBatch::capacity ? last_batches - 1 : 0;
        if (count == DatagramBatch::capacity) continue;
        sequencer.wait(now);
        if (!sequencer.ended()) stop().wait(socket.fd(), 50);
      }
      sequencer.finish();
    }
  };

  struct Settings {
    Settings(const File& file, const Layout& layout)
        : address(file.path(), {"header", "payload", "speed"}), header(header_of(address)), pace(address, layout) {
      address.endpoint();
      const int64_t payload = address.whole("payload", 1, 65507).value_or(1472);
      const int64_t room = payload - static_cast<int64_t>(header);
      // A datagram holds whole samples of every channel, or else whole values of a long frame.
      const int64_t unit =
          row_bytes(layout) > 0 && row_bytes(layout) <= room ? row_bytes(layout) : layout.value_bytes();
      if (room < unit) fail(text("a payload of ", payload, " bytes has no room for a sample"));
      bytes = payload - room % unit;
    }

    Address address;
    Header header;
    Pace pace;
    std::size_t bytes;  // of a whole datagram
  };

  static void negotiate(const File& file, Layout& layout) {
    Sender::negotiate(file, layout);
    const Settings checked(file, layout);
  }

  class Writer {
   public:
    Writer(const File& file, const Layout& layout)
        : sender_(file, layout),
          settings_(file, layout),
          peer_(resolve(settings_.address.endpoint(), SOCK_DGRAM)),
          socket_(*peer_),
          datagram_(static_cast<std::size_t>(settings_.header)) {}

    void append(int64_t count, const void* data) {
      for (ByteView bytes = sender_.encoded(count, data); !bytes.empty();) {
        const ByteView part = bytes.first(std::min(bytes.size(), settings_.bytes - datagram_.size()));
        datagram_.insert(datagram_.end(), part.begin(), part.end());
        bytes = bytes.subspan(part.size());
        if (datagram_.size() == settings_.bytes) flush();
      }
    }

    void commit() {
      flush();
      // The end may be lost too.
      for (int copy = 0; copy < 3; ++copy) send({});
    }

   private:
    void flush() {
      const auto header_bytes = static_cast<std::size_t>(settings_.header);
      if (datagram_.size() == header_bytes) return;
      Datagram::write_header(datagram_, settings_.header, ++number_);
      settings_.pace.wait_to_send(datagram_.size() - header_bytes);
      send(datagram_);
      datagram_.resize(header_bytes);
    }

    void send(ByteView bytes) const {
      while (::sendto(socket_.fd(), bytes.data(), bytes.size(), 0, peer_->ai_addr, peer_->ai_addrlen) < 0) {
        if (errno != EINTR) fail("cannot send: " + system_fault());
      }
    }

    Sender sender_;
    Settings settings_;
    Resolved peer_;
    Socket socket_;
    Bytes datagram_;
    std::uint64_t number_ = 0;
  };
};
WAVEFUSE_PLUGIN(source<Udp>("udp"))

}  // namespace wavefuse::plugins
