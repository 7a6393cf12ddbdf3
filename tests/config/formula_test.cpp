#include "frontend/config/formula.hpp"

#include <numbers>

#include "config/refusal.hpp"

using namespace wavefuse::core;
using doctest::Contains;

namespace {

Params params_of(const std::map<std::string, std::string>& texts) {
  Params params;
  for (const auto& [name, text] : texts) params[name] = {.kind = Yaml::Kind::scalar, .text = text};
  return params;
}

Number value_of(std::string_view text, const Params& params = {}) {
  return evaluate(parse_formula(text, params),
                  [](const Formula& size, int axis) { return std::ssize(size.name) * 100 + axis; })
      .value();
}

doctest::String fault_in(const std::string& text, const Params& params = {}) {
  return refusal([&] { parse_formula(text, params); });
}

}  // namespace

TEST_CASE("formulas have Python's precedence and values") {
  const std::vector<std::pair<const char*, double>> cases{{"1 + 2 * 3", 7},
                                                          {"2**3**2", 512},
                                                          {"-2**2", -4},
                                                          {"2**-1", 0.5},
                                                          {"7 / 2", 3.5},
                                                          {"-7 // 2", -4},
                                                          {"-7 % 3", 2},
                                                          {"7 % -3", -2},
                                                          {"8 - 3 - 2", 3},
                                                          {"8 / 4 / 2", 1},
                                                          {"1 < 2 < 3", 1},
                                                          {"3 > 2 > 2", 0},
                                                          {"2 >= 2 != 3", 1},
                                                          {"not 1 == 2", 1},
                                                          {"1 or 0 and 0", 1},
                                                          {"2 and 3", 1},
                                                          {"1e3", 1000},
                                                          {"1_000", 1000},
                                                          {"08", 8},
                                                          {"010", 10},
                                                          {".5", 0.5},
                                                          {"5.", 5},
                                                          {"2.4e+6", 2.4e6},
                                                          {"1e3-1", 999},
                                                          {"round(2.5)", 2},
                                                          {"ceil(2.1)", 3},
                                                          {"min(3, 1, 2)", 1},
                                                          {"where(0, 4, 5)", 5},
                                                          {"abs(3+4j)", 5},
                                                          {"abs2(3+4j)", 25},
                                                          {"imag(-2j)", -2},
                                                          {"real(1j*1j)", -1},
                                                          {"log10(1000)", 3},
                                                          {"-.inf", -HUGE_VAL},
                                                          {"pi", std::numbers::pi}};
  for (const auto& each : cases) {
    CAPTURE(std::string(each.first));
    CHECK(value_of(each.first).value == each.second);
    CHECK_FALSE(value_of(each.first).complex);
  }
  CHECK(value_of("conj(2+1j)").value == std::complex(2.0, -1.0));
}

TEST_CASE("integers stay exact until they overflow") {
  CHECK(value_of("2**62 + 1").whole() == (std::int64_t{1} << 62) + 1);
  CHECK(value_of("2**64").value == 0x1p64);
  CHECK_FALSE(value_of("2**64").whole());
  CHECK_FALSE(value_of("1 / 0").whole());
  CHECK(value_of("128 / 2").whole() == 64);
}

TEST_CASE("parameters and sizes") {
  const Params params = params_of({{"n", "1 + 2"}, {"m", "$n * size(ab, -1)"}});
  CHECK(value_of("2 * $n", params).whole() == 6);
  CHECK(value_of("$m", params).whole() == 3 * 199);
  CHECK(value_of("next_fast_len(size(1))").whole() == 105);
  CHECK_FALSE(evaluate(parse_formula("1 + index(0)", {}), {}));
}

TEST_CASE("a faulty formula says what is wrong") {
  CHECK(fault_in("1 +") == Contains("ends where it needs a number"));
  CHECK(fault_in("(1") == Contains("')'"));
  CHECK(fault_in("2 ^ 3") == Contains("written **"));
  CHECK(fault_in("48kHz") == Contains("no unit"));
  CHECK(fault_in("sqr(2)") == Contains("did you mean 'sqrt'"));
  CHECK(fault_in("where(1, 2)") == Contains("takes 3 arguments"));
  CHECK(fault_in("1j < 2") == Contains("real values"));
  CHECK(fault_in("size(x)") == "accepted");
  CHECK(refusal([] { value_of("size(x)"); }) == Contains("size(name, axis)"));
  CHECK(fault_in("$rws", params_of({{"rows", "1"}})) == Contains("did you mean 'rows'"));
  CHECK(fault_in("$a", params_of({{"a", "$b + 1"}, {"b", "$a + 1"}})) == Contains("defined by itself"));
  CHECK(fault_in("x; system(1)") == Contains("';'"));
}

TEST_CASE("formulas past the limits are refused") {
  CHECK(fault_in(repeated("(", 200) + "x" + repeated(")", 200)) == "accepted");
  for (const char* opener : {"(", "-", "not ", "abs(", "2**", "x+"}) {
    CHECK(fault_in(repeated(opener, 100'000) + "x") == Contains("over the limit"));
  }
  std::map<std::string, std::string> doubling{{"p0", "x"}};
  for (int i = 1; i < 60; ++i) {
    doubling["p" + std::to_string(i)] = repeated("+$p" + std::to_string(i - 1), 2);
  }
  CHECK(fault_in("$p59", params_of(doubling)) == Contains("10000 terms"));
}
