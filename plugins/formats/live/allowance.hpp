// How large a gap a counter may claim. A wild number would otherwise make zeros without end.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace wavefuse::plugins {

inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// It starts at 64 MiB and two seconds of signal, and fills again with what arrives and with the time that passes.
class GapAllowance {
 public:
  // The rate may be 0, if it is not known.
  explicit GapAllowance(double bytes_a_second) : rate_(bytes_a_second), left_(most()) {}

  void arrived(std::int64_t bytes, double now) {
    left_ = std::min(available(now) + static_cast<double>(bytes), most());
    heard_ = now;
  }

  bool spend(double bytes, double now) {
    if (bytes < 0 || bytes > available(now)) return false;
    left_ -= bytes;
    return true;
  }

 private:
  double most() const { return 0x1p26 + 2 * rate_; }
  double available(double now) const { return left_ + (heard_ < 0 ? 0 : rate_ * (now - heard_)); }

  double rate_;
  double left_;
  double heard_ = -1;
};

}  // namespace wavefuse::plugins
