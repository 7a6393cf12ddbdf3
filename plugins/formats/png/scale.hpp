// One axis of a plot: its range, its ticks and its label.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "plugin.hpp"

namespace wavefuse::plugins {

struct Tick {
  double value;
  std::string label;
};

class Scale {
 public:
  // `first` is at the left, or at the bottom.
  Scale(double first, double last, std::string name, std::string unit = "")
      : first_(first), last_(last), name_(std::move(name)), unit_(std::move(unit)) {
    if (std::abs(last - first) <= 1e-13 * std::abs(first)) {
      const double room = first == 0 ? 1 : std::abs(first) / 10;
      first_ -= room;
      last_ += room;
    }
    // Units take a prefix, and other very large or small numbers a power of ten.
    const double exponent = std::log10(std::max(std::abs(first_), std::abs(last_)));
    const int thousands = static_cast<int>(std::floor(exponent / 3));
    if ((unit_ == "Hz" && thousands >= 1 && thousands <= 4) ||
        (unit_ == "s" && thousands <= -1 && thousands >= -4 && exponent < -0.5)) {
      unit_ = std::array{"p", "n", "µ", "m", "", "k", "M", "G", "T"}.at(thousands + 4) + unit_;
      power_ = 3 * thousands;
    } else if (exponent >= 6 || exponent < -3) {
      power_ = static_cast<int>(std::floor(exponent));
      unit_ = text("×10", superscript(power_), unit_.empty() ? "" : " ", unit_);
    }
  }

  // From 0 at `first` to 1 at `last`. Halving keeps the widest ranges from overflowing.
  double fraction(double value) const { return (value / 2 - first_ / 2) / (last_ / 2 - first_ / 2); }
  std::string label() const { return unit_.empty() ? name_ : name_ + " (" + unit_ + ")"; }
  // Puts ticks only on whole numbers.
  void keep_whole() { least_step_ = 1; }

  // At multiples of 1, 2 or 5 times a power of ten.
  std::vector<Tick> ticks(int most) const {
    const double low = std::min(first_, last_);
    const double high = std::max(first_, last_);
    const double rough = std::max(high / most - low / most, least_step_);
    const double decade = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
    const int decimals = std::clamp(power_ - static_cast<int>(std::floor(std::log10(step) + 1e-9)), 0, 17);
    std::vector<Tick> all;
    for (int i = 0; i <= most + 1; ++i) {
      const double value = (std::ceil(low / step - 1e-9) + i) * step;
      if (!(value <= high + 1e-9 * step)) break;
      std::array<char, 48> digits{};
      std::to_chars(digits.begin(), digits.end() - 1, std::abs(value) / std::pow(10.0, power_),
                    std::chars_format::fixed, decimals);
      all.push_back({value, text(value < 0 ? "−" : "", digits.data())});
    }
    return all;
  }

 private:
  static std::string superscript(int number) {
    std::string raised;
    for (const char letter : std::to_string(number)) {
      raised += letter == '-' ? "⁻" : std::array{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"}.at(letter - '0');
    }
    return raised;
  }

  double first_;
  double last_;
  std::string name_;
  std::string unit_;
  int power_ = 0;  // of ten, which the tick labels leave out
  double least_step_ = 0;
};

}  // namespace wavefuse::plugins
