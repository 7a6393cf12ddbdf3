// A peak's prominence and width, as scipy.signal defines them, from samples that come one at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct Bounds {
  double least = -HUGE_VAL;
  double most = HUGE_VAL;

  bool limits() const { return least > -HUGE_VAL || most < HUGE_VAL; }
  bool holds(double value) const { return !limits() || (least <= value && value <= most); }
};

// The least value since the signal was last higher, or NaN. It keeps only a falling staircase of the past.
class LeftBase {
 public:
  double after(double value) {
    if (std::isnan(value)) {
      stairs_.clear();
      return value;
    }
    double least = value;
    for (; !stairs_.empty() && stairs_.back().top <= value; stairs_.pop_back())
      least = std::min(least, stairs_.back().least);
    stairs_.push_back({value, least});
    return least;
  }

 private:
  struct Stair {
    double top;
    double least;
  };
  std::vector<Stair> stairs_;
};

// Peaks that wait to see whether the signal falls far enough below them before it passes them.
class Falls {
 public:
  void add(int64_t peak, double height) { waiting_.push_back({peak, height}); }

  // Calls `settle(peak, fell)` for those that this value decides. None that waits is higher than one before it.
  void see(double value, auto is_enough, auto settle) {
    for (; !waiting_.empty() && !(value <= waiting_.back().height); waiting_.pop_back())
      settle(waiting_.back().peak, false);
    for (; !waiting_.empty() && is_enough(waiting_.front().height - value); waiting_.pop_front())
      settle(waiting_.front().peak, true);
  }

 private:
  struct Waiting {
    int64_t peak;
    double height;
  };
  std::deque<Waiting> waiting_;
};

// The latest samples.
class Recent {
 public:
  int64_t end() const { return begin_ + std::ssize(samples_); }
  void add(double value) { samples_.push_back(value); }
  void forget_before(int64_t place) {
    const int64_t count = std::min(place, end()) - begin_;
    if (count < std::ssize(samples_) / 2) return;
    samples_.erase(samples_.begin(), samples_.begin() + count);
    begin_ += count;
  }

  // It looks no further than `reach` to either side. The width is at half of the prominence.
  bool has_shape(int64_t peak, int64_t reach, const Bounds& prominence, const Bounds& width) const {
    const int64_t left = base(peak, -1, std::max<int64_t>(peak - reach, 0));
    const int64_t right = base(peak, 1, std::min(peak + reach, end() - 1));
    const double rise = at(peak) - std::max(at(left), at(right));
    if (!prominence.holds(rise)) return false;
    const double level = at(peak) - rise * 0.5;
    return !width.limits() || width.holds(crossing(peak, 1, right, level) - crossing(peak, -1, left, level));
  }

 private:
  double at(int64_t place) const { return samples_[place - begin_]; }

  int64_t base(int64_t peak, int step, int64_t last) const {
    int64_t lowest = peak;
    for (int64_t place = peak; place != last + step && at(place) <= at(peak); place += step) {
      if (at(place) < at(lowest)) lowest = place;
    }
    return lowest;
  }

  double crossing(int64_t place, int step, int64_t last, double level) const {
    while (place != last && level < at(place)) place += step;
    const double back = at(place) < level ? (level - at(place)) / (at(place - step) - at(place)) : 0;
    return static_cast<double>(place) - step * back;
  }

  int64_t begin_ = 0;
  std::vector<double> samples_;
};

}  // namespace wavefuse::plugins
