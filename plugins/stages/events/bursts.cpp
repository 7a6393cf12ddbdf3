#include <span>
#include <vector>

#include "stages/events/places.hpp"

namespace wavefuse::plugins {

// Its candidates are the samples at which the signal comes over the upper level, with the value 2, or under the lower.
class BurstSieve {
 public:
  static constexpr int values = 1;
  static constexpr int width = 2;

  explicit BurstSieve(std::span<const double> settings)
      : min_gap_(static_cast<int64_t>(settings[0])), min_length_(static_cast<int64_t>(settings[1])) {}

  void take(int64_t place, const double* level, std::vector<double>& events) {
    if (*level == 0) {
      if (start_ && !end_) end_ = place;
      return;
    }
    reach(place, false, events);
    if (!start_) start_ = place;
    end_.reset();
  }

  void reach(int64_t place, bool last, std::vector<double>& events) {
    if (!start_ || !(last || (end_ && place - *end_ >= min_gap_))) return;
    const int64_t end = end_.value_or(place);
    if (end - *start_ >= min_length_)
      events.insert(events.end(), {static_cast<double>(*start_), static_cast<double>(end)});
    start_ = end_ = std::nullopt;
  }

 private:
  int64_t min_gap_;
  int64_t min_length_;
  optional<int64_t> start_;  // of the burst that may yet go on
  optional<int64_t> end_;
};

struct Bursts {
  static constexpr auto doc =
      "(2, events): where a signal rises over `above`, and the first sample after that at or under `below`, or its "
      "end.";
  Param<double> above{"above", required, "The level that starts a burst.", {.primary = true}};
  Param<optional<double>> below{"below", {}, "The level that ends it. The default is `above`."};
  Param<int64_t> min_gap{"min_gap", 0, "Gaps of fewer samples are closed.", {.min = 0, .max = 1e15}};
  Param<int64_t> min_length{"min_length", 1, "Bursts of fewer samples are then dropped.", {.min = 1, .max = 1e15}};
  Param<bool> coords{"coords", false, coords_doc};

  Array operator()(Array x) const {
    require_real(x, "bursts", "take the magnitude or the power first");
    if (x.rank() != 1) fail(text("'bursts' needs one axis, but ", x.describe()), "pick a channel with 'slice'");
    if (below.value_or(above) > above) fail("'below' cannot be more than 'above'", "", "below");
    const Array level = (x > above) + !(x <= below.value_or(above));
    const Array crosses = level != delayed(level, 0) && level != 1;
    const std::vector settings{static_cast<double>(min_gap), static_cast<double>(min_length)};
    return place_on(x.axis(0), sift<BurstSieve>(settings, {level}, crosses), coords);
  }
};
WAVEFUSE_PLUGIN(stage<Bursts>("bursts"))

}  // namespace wavefuse::plugins
