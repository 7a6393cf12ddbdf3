#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "wavefuse/describe.hpp"

namespace wavefuse::cli {

void ProgressLine::update(std::string_view activity, std::int64_t done, std::int64_t total) {
  const Clock::time_point now = Clock::now();
  const bool changed = activity != activity_;
  if (changed) {
    activity_ = activity;
    activity_began_ = now;
  }
  if ((now < next_draw_ && !(changed && drawn_)) || isatty(STDERR_FILENO) == 0) return;
  next_draw_ = now + std::chrono::milliseconds(100);

  std::string line = activity_;
  constexpr int width = 30;
  const double share = total > 0 ? std::min(static_cast<double>(done) / static_cast<double>(total), 1.0) : 0;
  if (total > 0)
    line += fmt::format(" [{:<{}}] {:3.0f}%", std::string(static_cast<int>(share * width), '#'), width, 100 * share);
  const double seconds = std::chrono::duration<double>(now - activity_began_).count();
  if (done > 0 && seconds > 0) {
    line += fmt::format("  {}/s", format_bytes(static_cast<std::int64_t>(static_cast<double>(done) / seconds)));
    line += total > 0 ? fmt::format("  {:.0f} s left", seconds * (1 - share) / share) : "  " + format_bytes(done);
  }
  // The cursor goes back to the start, so that a warning writes over the line.
  std::fprintf(stderr, "\033[K%s\r", line.c_str());
  drawn_ = true;
}

void ProgressLine::erase() {
  if (drawn_) std::fputs("\033[K", stderr);
  drawn_ = false;
}

}  // namespace wavefuse::cli
