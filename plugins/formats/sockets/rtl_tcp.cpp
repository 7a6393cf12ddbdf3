#include <string_view>

#include "formats/live/receiver.hpp"

namespace wavefuse::plugins {

struct RtlTcp {
  static constexpr auto doc = "A radio behind an rtl_tcp server, tuned to the input's `rate` and `center`.";
  static constexpr std::array extensions{"rtltcp://"};

  class Reader : public Receiver {
   public:
    explicit Reader(const File& file) : Receiver(file, {"gain", "ppm"}, Datatype::named("cu8")) {
      if (!file.format().empty() && !file.inherits_format() && Datatype::named(file.format()).name() != "cu8")
        fail("an rtl_tcp server sends cu8", "leave out the input's 'format'");
      address().endpoint(usual_port);
      address().whole("ppm", -1000, 1000);
    }

    void check(const Tuning& tuning) const {
      const RadioTuning radio(tuning, retuned(tuning));
      if (std::max(radio.rate, radio.center) > UINT32_MAX) fail("rtl_tcp cannot ask for more than 4294967295 Hz");
    }

    void tune(const Tuning& tuning) {
      const RadioTuning radio(tuning, retuned(tuning));
      if (!started()) {
        socket_ = std::make_shared<Socket>(Socket::connected(address().endpoint(usual_port)));
        await_greeting();
        command(set_rate, radio.rate);
        if (const optional<int64_t> ppm = address().whole("ppm", -1000, 1000))
          command(set_ppm, static_cast<double>(*ppm));
      }
      if (!last_ || radio.center != last_->center) command(set_frequency, radio.center);
      if (!last_ || radio.gain != last_->gain) {
        command(set_manual_gain, radio.gain ? 1 : 0);
        if (radio.gain) command(set_gain, *radio.gain * 10);
      }
      last_ = radio;
      // The server would drop samples unseen if it had to wait.
      if (!started()) start(tuning, [this, socket = socket_] { receive_until_closed(*socket); });
    }

   private:
    static constexpr int usual_port = 1234;
    enum Command : std::uint8_t { set_frequency = 1, set_rate, set_manual_gain, set_gain, set_ppm };

    void receive_until_closed(const Socket& socket) const {
      receive_stream(socket, false);
      if (!cancelled()) fail("the server closed the connection");
    }

    void await_greeting() const {
      const timeval patience{.tv_sec = 5};
      ::setsockopt(socket_->fd(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
      std::array<char, 12> greeting{};
      const ssize_t got = ::recv(socket_->fd(), greeting.data(), greeting.size(), MSG_WAITALL);
      if (got != std::ssize(greeting) || std::string_view(greeting.data(), 4) != "RTL0")
        fail("the server did not greet as rtl_tcp does",
             "check the port, and that no other program is using the radio");
    }

    // If the server has gone, the receiving thread says so.
    void command(Command code, double value) const {
      const std::uint32_t big_endian = htonl(static_cast<std::uint32_t>(std::llround(value)));
      std::array<std::byte, 5> bytes{std::byte{code}};
      std::memcpy(&bytes[1], &big_endian, sizeof big_endian);
      static_cast<void>(socket_->send(bytes));
    }

    std::shared_ptr<Socket> socket_;
    optional<RadioTuning> last_;
  };
};
WAVEFUSE_PLUGIN(source<RtlTcp>("rtl_tcp"))

}  // namespace wavefuse::plugins
