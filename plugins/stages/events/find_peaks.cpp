#include <map>
#include <span>

#include "stages/events/peak_row.hpp"
#include "stages/events/places.hpp"

namespace wavefuse::plugins {

// Its candidates are samples of a flattened (blocks, length, rows) array, and their marks. It gives places and heights.
class PeakSieve {
 public:
  static constexpr int values = 2;
  static constexpr int width = 2;

  // A length of 0 stands for a single block.
  static std::vector<double> settings(const PeakRules& rules, int64_t length, int64_t rows) {
    std::vector<double> all;
    for (const Bounds& each : {rules.height, rules.threshold, rules.prominence, rules.width})
      all.insert(all.end(), {each.least, each.most});
    for (const int64_t each : {rules.distance, rules.reach.value_or(0), length, rows})
      all.push_back(static_cast<double>(each));
    return all;
  }
  explicit PeakSieve(std::span<const double> all)
      : rules_{{all[0], all[1]}, {all[2], all[3]}, {all[4], all[5]}, {all[6], all[7]}, static_cast<int64_t>(all[8])},
        row_count_(static_cast<int64_t>(all[11])),
        block_size_(static_cast<int64_t>(all[10]) * row_count_) {
    if (all[9] > 0) rules_.reach = static_cast<int64_t>(all[9]);
  }

  void take(int64_t place, const double* sample, std::vector<double>& events) {
    if (is_past_block(place)) reach(place, false, events);
    if (rows_.empty()) rows_.assign(row_count_, PeakRow(rules_));
    place -= block_start_;
    const int64_t along = row_count_ == 1 ? place : place / row_count_;
    rows_[place - along * row_count_].take(along, sample[0], static_cast<int>(sample[1]));
  }

  void reach(int64_t place, bool last, std::vector<double>& events) {
    last = last || is_past_block(place);
    int64_t certain = place;
    for (int64_t row = 0; row < std::ssize(rows_); ++row) {
      const auto flat = [&](int64_t along) { return block_start_ + along * row_count_ + row; };
      const int64_t seen = (place - block_start_ - row + row_count_ - 1) / row_count_;
      const int64_t next = rows_[row].reach(seen, last, [&](int64_t along, double height) {
        if (row_count_ > 1) found_.emplace(flat(along), height);
        if (row_count_ == 1) events.insert(events.end(), {static_cast<double>(flat(along)), height});
      });
      if (!last) certain = std::min(certain, flat(next));
    }
    for (; !found_.empty() && found_.begin()->first < certain; found_.erase(found_.begin()))
      events.insert(events.end(), {static_cast<double>(found_.begin()->first), found_.begin()->second});
    if (!is_past_block(place)) return;
    rows_.clear();
    block_start_ = place / block_size_ * block_size_;
  }

 private:
  bool is_past_block(int64_t place) const { return block_size_ > 0 && place >= block_start_ + block_size_; }

  PeakRules rules_;
  int64_t row_count_;
  int64_t block_size_;
  int64_t block_start_ = 0;
  std::vector<PeakRow> rows_;
  std::map<int64_t, double> found_;  // they wait for the other rows, to leave in C order
};

struct FindPeaks {
  static constexpr auto doc =
      "The places of peaks, as scipy.signal.find_peaks: (events) for one axis, and else (rank, events) in C order. The "
      "second result is their heights.";
  using Limits = optional<std::vector<double>>;
  Param<Limits> height{"height", {}, "The least height, or [least, most]."};
  Param<Limits> threshold{"threshold", {}, "The same for the steps down to both neighbours."};
  Param<double> distance{
      "distance", 1, "The fewest samples between peaks. The higher one stays.", {.min = 1, .max = 1e15}};
  Param<Limits> prominence{"prominence", {}, "The least prominence, or [least, most]."};
  Param<Limits> width{"width", {}, "The same for the width in samples, at half the prominence."};
  Param<optional<double>> wlen{
      "wlen", {}, "The samples around a peak that its prominence and width may depend on.", {.max = 1e15}};
  Param<int> axis{"axis", -1, "The axis to search."};
  Param<bool> coords{"coords", false, coords_doc};

  std::array<Array, 2> operator()(Array x) const {
    require_real(x, "find_peaks", "take the magnitude first");
    require_an_axis(x, "find_peaks");
    PeakRules rules{bounds(height, "height"), bounds(threshold, "threshold"), bounds(prominence, "prominence"),
                    bounds(width, "width"), static_cast<int64_t>(std::ceil(distance))};
    if (wlen && !(*wlen > 1)) fail("'wlen' must be more than 1", "", "wlen");
    if (wlen) rules.reach = static_cast<int64_t>(std::ceil(*wlen)) / 2;
    int64_t rows = 1;
    for (int later = x.resolve(axis) + 1; later < x.rank(); ++later) rows *= x.size(later).value();
    bool has_blocks = false;
    for (int earlier = 0; earlier < x.resolve(axis); ++earlier)
      has_blocks = has_blocks || !x.size(earlier).known() || x.size(earlier).value() > 1;

    const Array marks = flattened(marks_of(x, rules));
    const Array peaks = sift<PeakSieve>(PeakSieve::settings(rules, has_blocks ? x.size(axis).value() : 0, rows),
                                        {flattened(x), marks}, marks);
    return {places_in(x, row_of(peaks, 0), coords), with_quantity(cast(row_of(peaks, 1), x.dtype()), x.quantity())};
  }

  static Bounds bounds(const Limits& given, const char* name) {
    if (!given) return {};
    if (given->empty() || given->size() > 2) fail(text("'", name, "' is one number, or [least, most]"), "", name);
    return {given->front(), given->size() == 2 ? given->back() : HUGE_VAL};
  }

  // SciPy judges in double precision, so a bound is moved inwards to a value that x can hold.
  static Array within(Array x, Bounds bounds) {
    if (!bounds.limits()) return 1;
    if ((x + 0).dtype() == DType::float32) {
      const auto least = static_cast<float>(std::clamp(bounds.least, -0x1.fffffep127, 0x1.fffffep127));
      const auto most = static_cast<float>(std::clamp(bounds.most, -0x1.fffffep127, 0x1.fffffep127));
      if (std::isfinite(bounds.least)) bounds.least = least < bounds.least ? std::nextafter(least, INFINITY) : least;
      if (std::isfinite(bounds.most)) bounds.most = most > bounds.most ? std::nextafter(most, -INFINITY) : most;
    }
    return x >= bounds.least && x <= bounds.most;
  }

  // Zero for the samples that the sieve has no need of. A row's ends are never peaks.
  Array marks_of(Array x, const PeakRules& rules) const {
    const Array before = delayed(x, axis);
    const Array after = with_axis(slice(pad(x, axis, 0, 1), axis, 1, x.size(axis)), axis, x.axis(axis));
    const Array ones = broadcast(Array(1), x.shape());
    const Array rose = before < x && index(x, axis) > 0;
    const Array fell = after < x && slice(pad(ones, axis, 0, 1), axis, 1, x.size(axis));
    const Array stayed = after == x;
    const auto step_to = [&](Array other) { return cast(x, DType::float64) - cast(other, DType::float64); };
    const Array steep =
        rules.threshold.limits()
            ? cast(within(step_to(before), rules.threshold) && within(step_to(after), rules.threshold), DType::float32)
            : Array(1);
    const Array marks = rose * int{rises} + fell * int{falls} + stayed * int{stays} + steep * int{steep_enough};
    if (rules.needs_every_sample()) return cast(marks + int{any_sample}, DType::uint8);
    const Array matters = where(stayed, rose, before == x || (rose && fell && steep));
    return cast(where(matters && within(x, rules.height), marks + int{any_sample}, 0), DType::uint8);
  }
};
WAVEFUSE_PLUGIN(stage<FindPeaks>("find_peaks"))

}  // namespace wavefuse::plugins
