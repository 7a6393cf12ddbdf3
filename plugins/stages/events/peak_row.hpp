// Finds the peaks of one row in order, each as soon as nothing that comes later can change it.
#pragma once

#include <functional>
#include <set>

#include "stages/events/peak_shape.hpp"

namespace wavefuse::plugins {

struct PeakRules {
  Bounds height;
  Bounds threshold;
  Bounds prominence;
  Bounds width;
  int64_t distance = 1;
  optional<int64_t> reach;  // of `wlen`, to each side

  bool needs_every_sample() const { return prominence.limits() || width.limits(); }
  bool needs_the_past() const { return width.limits() || (prominence.limits() && reach); }
};

// What the device says of a sample, as a sum.
enum PeakMark : std::uint8_t {
  rises = 1,         // from the sample before it
  falls = 2,         // to the sample after it
  stays = 4,         // level with the sample after it
  steep_enough = 8,  // for `threshold`
  any_sample = 16
};

class PeakRow {
 public:
  explicit PeakRow(const PeakRules& rules) : rules_(&rules) {}

  void take(int64_t place, double value, int marks) {
    if (rules_->needs_the_past()) {
      recent_.add(value);
    } else if (rules_->needs_every_sample()) {
      see(value);
    }
    if ((marks & rises) != 0) top_ = {place, (marks & steep_enough) != 0};
    if ((marks & stays) != 0 || !top_) return;
    const auto [start, steep] = *std::exchange(top_, std::nullopt);
    // SciPy takes a flat top's middle, and its thresholds there.
    const bool passes = place - start < 2 ? steep : rules_->threshold.holds(0);
    if ((marks & falls) != 0 && passes && rules_->height.holds(value)) add((start + place) / 2, value);
  }

  // Every sample before `place` has been seen. Calls `found(place, height)`, and returns a place that no later peak is
  // before.
  int64_t reach(int64_t place, bool last, auto found) {
    if (top_) place = top_->start;
    if (last) see(NAN);
    if (rules_->distance > 1) space_out(last ? far : place);
    for (; !peaks_.empty(); peaks_.pop_front(), ++gone_) {
      const Peak& peak = peaks_.front();
      const Verdict verdict = judge(peak, last);
      if (verdict == Verdict::open) break;
      if (verdict == Verdict::kept) found(peak.place, peak.height);
    }
    if (!peaks_.empty()) place = peaks_.front().place;
    if (rules_->reach) recent_.forget_before(place - *rules_->reach);
    return place;
  }

 private:
  static constexpr int64_t far = int64_t{1} << 60;
  enum class Verdict : std::uint8_t { open, kept, dropped };
  struct Peak {
    int64_t place;
    double height;
    Verdict spacing;
    bool is_misshapen = false;
    int awaited_falls = 0;
  };
  struct Top {
    int64_t start;
    bool steep;
  };

  Verdict judge(const Peak& peak, bool last) const {
    if (peak.spacing != Verdict::kept) return peak.spacing;
    if (peak.is_misshapen) return Verdict::dropped;
    if (!rules_->needs_the_past()) return peak.awaited_falls > 0 ? Verdict::open : Verdict::kept;
    const int64_t reach = rules_->reach.value_or(far);
    if (!last && recent_.end() <= peak.place + reach) return Verdict::open;
    return recent_.has_shape(peak.place, reach, rules_->prominence, rules_->width) ? Verdict::kept : Verdict::dropped;
  }

  // The prominence is the lesser of the falls to each side.
  void add(int64_t place, double height) {
    Peak& peak = peaks_.emplace_back(Peak{place, height, rules_->distance > 1 ? Verdict::open : Verdict::kept});
    if (!rules_->needs_every_sample() || rules_->needs_the_past()) return;
    const auto await = [&](Falls& side) {
      side.add(gone_ + std::ssize(peaks_) - 1, height);
      ++peak.awaited_falls;
    };
    peak.is_misshapen = height - left_base_ < rules_->prominence.least;
    if (!peak.is_misshapen) await(must_fall_);
    if (height - left_base_ > rules_->prominence.most) await(must_not_fall_);
  }

  void see(double value) {
    left_base_ = left_.after(value);
    const auto wanting = [&](bool wanted) {
      return [this, wanted](int64_t number, bool fell) {
        if (number < gone_) return;
        Peak& peak = peaks_[number - gone_];
        --peak.awaited_falls;
        peak.is_misshapen = peak.is_misshapen || fell != wanted;
      };
    };
    must_fall_.see(
        value, [&](double fall) { return fall >= rules_->prominence.least; }, wanting(true));
    must_not_fall_.see(
        value, [&](double fall) { return fall > rules_->prominence.most; }, wanting(false));
  }

  // From the highest down, and of equals the later first. A peak stays open if a higher one near it does, or may come.
  void space_out(int64_t next_place) {
    const int64_t distance = rules_->distance;
    spaced_ = std::max(spaced_, gone_);
    while (spaced_ < gone_ + std::ssize(peaks_) && peaks_[spaced_ - gone_].spacing != Verdict::open) ++spaced_;
    std::vector<std::pair<double, int64_t>> order;
    for (int64_t i = spaced_ - gone_; i < std::ssize(peaks_); ++i) {
      if (peaks_[i].spacing == Verdict::open) order.emplace_back(peaks_[i].height, i);
    }
    std::ranges::sort(order, std::greater());
    std::set<int64_t> open;
    for (const auto& [height, i] : order) {
      Peak& peak = peaks_[i];
      if (peak.spacing != Verdict::open) continue;
      const auto nearest = open.upper_bound(peak.place - distance);
      if (next_place - peak.place < distance || (nearest != open.end() && *nearest - peak.place < distance)) {
        open.insert(peak.place);
        continue;
      }
      peak.spacing = Verdict::kept;
      for (const int step : {-1, 1}) {
        for (int64_t j = i + step; j >= 0 && j < std::ssize(peaks_); j += step) {
          if (std::abs(peaks_[j].place - peak.place) >= distance) break;
          peaks_[j].spacing = Verdict::dropped;
        }
      }
    }
  }

  const PeakRules* rules_;
  optional<Top> top_;       // that the signal rose to, and is still on
  std::deque<Peak> peaks_;  // from the first that is not yet judged
  int64_t gone_ = 0;        // how many came before those
  int64_t spaced_ = 0;      // no earlier one's spacing is open
  Recent recent_;
  LeftBase left_;
  double left_base_ = 0;
  Falls must_fall_;
  Falls must_not_fall_;
};

}  // namespace wavefuse::plugins
