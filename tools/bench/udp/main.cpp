// The two ends of a loopback stream of numbered datagrams, with nothing between them and the system. live.py runs them.
//   wavefuse_bench_udp send PORT GIGABITS SECONDS    prints how many it sent, and the seconds that this took
//   wavefuse_bench_udp receive PORT                  prints a line when it listens, and then how many came
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

struct Datagram {
  std::uint64_t number;
  std::array<std::int16_t, 4096> parts;  // of ci16_le
};

template <int Count>
struct Batch {
  Batch() {
    for (int i = 0; i < Count; ++i) {
      places[i] = {&datagrams[i], sizeof(Datagram)};
      messages[i].msg_hdr = {.msg_iov = &places[i], .msg_iovlen = 1};
    }
  }
  std::vector<Datagram> datagrams{Count};
  std::array<iovec, Count> places{};
  std::array<mmsghdr, Count> messages{};
};

int checked(long result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return static_cast<int>(result);
}

// A tone at a quarter of the rate, in bursts of four datagrams.
void send_all(int socket, double gigabits, double seconds) {
  Batch<4> batch;
  constexpr std::array<std::int16_t, 8> period{16384, 0, 0, 16384, -16384, 0, 0, -16384};
  for (Datagram& datagram : batch.datagrams) {
    for (std::size_t i = 0; i < datagram.parts.size(); ++i) datagram.parts[i] = period[i % period.size()];
  }
  const std::chrono::duration<double> each(8 * sizeof Datagram::parts / (gigabits * 1e9));
  const Clock::time_point start = Clock::now();
  std::uint64_t sent = 0;
  while (each.count() * static_cast<double>(sent) < seconds) {
    std::this_thread::sleep_until(start + each * sent);
    for (std::size_t i = 0; i < batch.datagrams.size(); ++i) batch.datagrams[i].number = sent + i + 1;
    sent += checked(sendmmsg(socket, batch.messages.data(), batch.messages.size(), 0));
  }
  const std::chrono::duration<double> taken = Clock::now() - start;
  std::this_thread::sleep_for(std::chrono::milliseconds(200));  // so that the end finds room
  checked(send(socket, nullptr, 0, 0));
  std::printf("%ju %f\n", sent, taken.count());
}

void receive_all(int socket) {
  const int room = 1 << 28;
  setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &room, sizeof room);
  std::puts("listening");
  std::fflush(stdout);
  Batch<64> batch;
  std::uint64_t received = 0;
  for (bool ended = false; !ended;) {
    const int count = checked(recvmmsg(socket, batch.messages.data(), batch.messages.size(), MSG_WAITFORONE, nullptr));
    ended = batch.messages[count - 1].msg_len == 0;
    received += count - (ended ? 1 : 0);
  }
  std::printf("%ju\n", received);
}

}  // namespace

int main(int count, char** words) try {
  const bool sends = count == 5 && std::string(words[1]) == "send";
  if (!sends && (count != 3 || std::string(words[1]) != "receive")) throw std::invalid_argument("live.py runs this");
  const sockaddr_in place{AF_INET, htons(std::stoi(words[2])), {htonl(INADDR_LOOPBACK)}};
  const int own = checked(socket(AF_INET, SOCK_DGRAM, 0));
  checked((sends ? connect : bind)(own, reinterpret_cast<const sockaddr*>(&place), sizeof place));
  sends ? send_all(own, std::stod(words[3]), std::stod(words[4])) : receive_all(own);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
