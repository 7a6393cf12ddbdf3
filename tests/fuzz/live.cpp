#include "fuzz/live.hpp"

#include <array>
#include <cstdlib>

#include "cli/view/guard.hpp"
#include "formats/sockets/sequencer.hpp"
#include "formats/zmq/tags.hpp"

namespace wavefuse::fuzz {
namespace {

constexpr std::size_t sample_bytes = 4;

void require(bool holds) {
  if (!holds) std::abort();
}

struct Tally {
  void put(std::span<const std::byte> bytes) {
    require(bytes.size() % sample_bytes == 0);
    given += std::ssize(bytes);
  }
  void skip(std::int64_t bytes) {
    require(bytes > 0 && bytes % sample_bytes == 0);
    zeros += bytes;
  }
  void note(plugins::Oddity /*oddity*/) {}

  std::int64_t given = 0;
  std::int64_t zeros = 0;
};

}  // namespace

// A byte for the header, and then for each datagram its length, a byte for its sender and delay, and its bytes.
void read_datagrams(std::string_view bytes) {
  using plugins::Header;
  if (bytes.empty()) return;
  const std::int64_t all = std::ssize(bytes);
  const auto take = [&] {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    return byte;
  };
  Tally tally;
  plugins::Sequencer sequencer(tally, std::array{Header::none, Header::seq, Header::seq_size}.at(take() % 3),
                               sample_bytes, 0);
  for (double now = 0; bytes.size() >= 2 && !sequencer.ended();) {
    const std::size_t length = take();
    const int how = take();
    const std::string_view datagram = bytes.substr(0, length);
    bytes.remove_prefix(datagram.size());
    sequencer.wait(now += (how >> 2) * 0.01);
    if (!sequencer.ended()) sequencer.receive(how & 3, std::as_bytes(std::span(datagram)), now);
  }
  sequencer.finish();
  require(tally.given <= all && tally.zeros <= (std::int64_t{1} << 26) + all);
}

void read_tags(std::string_view bytes) {
  const auto whole = std::as_bytes(std::span(bytes));
  const auto message = plugins::TaggedMessage::parse(whole);
  require(!message || std::ranges::equal(message->samples(), whole.last(message->samples().size())));
}

// The bytes stand for each part of a request in turn.
void read_control(std::string_view bytes) {
  const auto passes = [](const auto& check) {
    try {
      check();
      return true;
    } catch (const cli::Refusal&) {
      return false;
    }
  };
  passes([&] {
    const cli::Control control = cli::parse_control(bytes, {{"gain", 1, {{0, 2}}}, {"word"}});
    require(control.parameter == 0 && control.value >= 0 && control.value <= 2);
  });
  if (passes([&] { cli::check_request("localhost", {}, bytes, "key"); }))
    require(bytes.find("token=key") != std::string_view::npos);
  if (passes([&] { cli::check_request(bytes, {}, "token=key", "key"); }))
    require(bytes.starts_with("localhost") || bytes.starts_with("127.0.0.1"));
  if (passes([&] { cli::check_request("localhost", bytes, "token=key", "key"); })) require(bytes == "http://localhost");
}

}  // namespace wavefuse::fuzz
