#include <algorithm>
#include <vector>

#include "filter/butterworth.hpp"

namespace wavefuse::plugins {

struct Iir : BandParams {
  static constexpr auto doc =
      "A recursive filter, scipy.signal.sosfilt, with float64 state. Sections are listed, or designed by butter.";
  Param<optional<Value>> sos{"sos", {}, "Second-order sections, each [b0, b1, b2, a0, a1, a2]."};
  Param<optional<int>> order{"order", {}, "The order of a designed Butterworth filter.", {.min = 1, .max = 64}};

  Array operator()(Array x) const {
    if (sos.has_value() == order.has_value() || (sos && bands_given() != 0)) {
      fail("'iir' needs either 'sos', or 'order' with a band", "write 'iir: {order: 4, lowpass: 1000}'");
    }
    return scan(x, axis, sos ? listed() : Butterworth(band(x)).sections(*order));
  }

  std::vector<Section> listed() const {
    const bool nested = !sos->items().empty() && sos->items().front().is_list();
    std::vector<Section> sections;
    for (const Value& row : nested ? sos->items() : std::vector{*sos}) {
      const auto numbers = row.as<std::vector<double>>("sos");
      if (numbers.size() != 6) {
        fail(text("a section needs 6 numbers, not ", numbers.size()), "write [b0, b1, b2, a0, a1, a2]", "sos");
      }
      std::copy(numbers.begin(), numbers.end(), sections.emplace_back().begin());
    }
    return sections;
  }
};
WAVEFUSE_PLUGIN(stage<Iir>("iir"))

}  // namespace wavefuse::plugins
