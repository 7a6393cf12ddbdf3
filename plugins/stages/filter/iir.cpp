#include <algorithm>
#include <string>
#include <vector>

#include "stages/filter/digital_filter.hpp"
#include "stages/filter/transfer_function.hpp"
#include "stages/filter/zero_phase.hpp"

namespace wavefuse::plugins {

struct Iir : BandParams {
  static constexpr auto doc =
      "A recursive filter, scipy.signal.sosfilt or lfilter, with float64 state. It is listed, or designed by iirfilter "
      "or iirnotch.";
  Param<optional<Value>> sos{"sos", {}, "Second-order sections, each [b0, b1, b2, a0, a1, a2]."};
  Param<optional<int>> order{"order", {}, "The order of a designed filter.", {.min = 1, .max = 64}};
  Param<optional<std::string>> kind{
      "kind", {}, "The design. The default is butter.", {.choices = {"butter", "cheby1", "cheby2", "ellip", "bessel"}}};
  Param<optional<double>> rp{
      "rp", {}, "The pass band's ripple in dB, for cheby1 and ellip.", {.min = 1e-9, .max = 100}};
  Param<optional<double>> rs{"rs", {}, "The stop band's loss in dB, for cheby2 and ellip.", {.min = 1e-9, .max = 300}};
  Param<optional<std::vector<double>>> b{"b", {}, "The numerator, as lfilter takes it."};
  Param<optional<std::vector<double>>> a{"a", {}, "The denominator."};
  Param<optional<double>> notch{"notch", {}, "Remove this one frequency, in Hz."};
  Param<optional<double>> q{"q", {}, "The notch's frequency over its width. The default is 30.", {.min = 1e-9}};
  Param<bool> zero_phase{"zero_phase", false, "Filter forwards and backwards, as sosfiltfilt or filtfilt."};

  Array operator()(Array x) const {
    const int forms = (sos ? 1 : 0) + (order ? 1 : 0) + (b || a ? 1 : 0) + (notch ? 1 : 0);
    if (forms != 1 || b.has_value() != a.has_value() || (!order && bands_given() != 0)) {
      fail("'iir' needs either 'sos', or 'order' with a band, or 'b' and 'a', or 'notch'",
           "write 'iir: {order: 4, lowpass: 1000}'");
    }
    if (kind && !order) fail("'kind' goes with 'order'", "", "kind");
    if (q && !notch) fail("'q' goes with 'notch'", "", "q");
    check_level(rp, "rp", "cheby1");
    check_level(rs, "rs", "cheby2");
    const std::vector<Section> sections = sos     ? listed()
                                          : order ? DigitalFilter(band(x)).sections(prototype())
                                          : notch ? notched(x)
                                                  : sections_of(*b, *a);
    if (!zero_phase) return scan(x, axis, sections);
    return forwards_and_back(x, axis, sections,
                             b ? 3 * std::max(std::ssize(*b), std::ssize(*a)) : usual_margin(sections));
  }

  void check_level(const optional<double>& level, const char* name, const char* design) const {
    const bool needed = kind == design || kind == "ellip";
    if (level && !needed) fail(text("'", name, "' goes with 'kind: ", design, "' or 'kind: ellip'"), "", name);
    if (needed && !level) fail(text("'kind: ", *kind, "' needs '", name, "', in dB"), "", "kind");
  }

  Prototype prototype() const {
    if (kind == "cheby1") return chebyshev1(*order, *rp);
    if (kind == "cheby2") return chebyshev2(*order, *rs);
    if (kind == "ellip" && *rs <= *rp) fail("'rs' must be larger than 'rp'", "", "rs");
    if (kind == "ellip") return elliptic(*order, *rp, *rs);
    if (kind == "bessel" && *order > highest_bessel_order)
      fail(text("a Bessel filter's order can be at most ", highest_bessel_order), "", "order");
    return kind == "bessel" ? bessel(*order) : butterworth(*order);
  }

  std::vector<Section> notched(Array x) const {
    const double angle = pi * edge(*notch, x.axis(axis), "notch");
    const double width = angle / q.value_or(30);
    if (width >= pi) fail("the notch is wider than half the sample rate", "raise 'q'", "q");
    const double gain = 1 / (1 + std::tan(width / 2));
    const double middle = -2 * gain * std::cos(angle);
    return {{gain, middle, gain, 1, middle, 2 * gain - 1}};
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
