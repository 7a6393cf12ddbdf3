#include "signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace wavefuse::cli {
namespace {

std::atomic<const Job*> running_job;
std::atomic<std::int64_t> first_signal_ms;
std::atomic<bool> ended_input;

std::int64_t now_ms() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

// `timeout` and systemd send two signals at once, and a terminal that closes and its shell each send SIGHUP.
bool is_echo(int signal) {
  constexpr std::int64_t together_ms = 100;
  std::int64_t first = 0;
  return !first_signal_ms.compare_exchange_strong(first, now_ms()) &&
         (signal == SIGHUP || now_ms() - first < together_ms);
}

void on_stop_signal(int signal) {
  if (is_echo(signal)) return;
  if (const Job* const job = running_job; job != nullptr && job->cancel()) {
    ended_input = true;
    return;
  }
  remove_unfinished_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A reader that has closed its end has all that it wants. But one that was stopped with us must not cost the recording.
void on_closed_reader(int /*signal*/) {
  if (first_signal_ms != 0) return;
  remove_unfinished_files();
  _exit(0);
}

}  // namespace

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction earlier {};
    sigaction(signal, nullptr, &earlier);
    if (earlier.sa_handler != SIG_IGN) std::signal(signal, on_stop_signal);
  }
  std::signal(SIGPIPE, on_closed_reader);
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the limit then fails, and is reported
}

void cancel_on_signal(const Job& job) {
  // It is never freed, since a signal may come at any time.
  running_job = new Job(job);
}

bool input_was_ended() { return ended_input; }

}  // namespace wavefuse::cli
