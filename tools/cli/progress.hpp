#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace wavefuse::cli {

// One line on standard error, if that is a terminal, and only once a run has lasted long enough to need it.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  // In bytes. `total` is 0 if it is not known.
  void update(std::string_view activity, std::int64_t done, std::int64_t total);
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::string activity_;
  Clock::time_point activity_began_;
  Clock::time_point next_draw_ = Clock::now() + std::chrono::milliseconds(200);
  bool drawn_ = false;
};

}  // namespace wavefuse::cli
