// Stages that loop and keep state, and slips that the SDK forgives.
#include <optional>
#include <wavefuse/sdk.hpp>
#include <wavefuse/sdk/recur.hpp>

using namespace wavefuse::sdk;  // NOLINT(google-build-using-namespace)

namespace {

struct Root {
  static constexpr auto doc = "Square roots by Newton's method, and the rounds that took.";
  std::array<Array, 2> operator()(Array x) const {
    const std::vector<Array> results = repeat(100, {Array(1)}, [&](std::vector<Array>& guess, Array /*iteration*/) {
      guess[0] = (guess[0] + x / guess[0]) / 2;
      return amax(abs(guess[0] * guess[0] - x), {-1}) < 1e-12;
    });
    return {results[0], results[1]};
  }
};

struct Leaking {
  static constexpr auto doc = "Uses a round's array outside it.";
  Array operator()(Array x) const {
    std::optional<Array> inner;
    repeat(9, x, [&](Array value) { return inner.emplace(value * 2); });
    return inner.value();
  }
};

// Every function of a step, so that --verify compares their compiled and traced forms.
struct EveryFunction {
  static constexpr auto doc = "A recurrence.";
  Param<double> leak{"leak", 0.5, "What is left of the state."};

  auto step(auto z, auto& total, auto& level) const {
    const auto a = sin(real(z));
    const auto b = imag(z);
    level = level * leak + tan(a) + asin(a) + acos(a) * atan(b) + sinh(a) * cosh(a) + tanh(b) + erf(b) + expm1(a) +
            log1p(abs(b)) + log2(2 + a) + log10(2 + a) + log(2 + a) + exp(a) + pow(2 + a, b) + atan2(a, b) +
            hypot(a, b) + b % 0.75 + floor(b) + round(b) + sign(b) + clip(b, -1, 1) + min(a, b) + max(a, b) +
            sqrt(abs2(b)) + angle(b) + isnan(b) + isfinite(b) + ((a < b && b <= 1) || !(a >= 0.5)) + (a > b) +
            (a == b) + (a != b);
    total = total * leak + where(a < 0, exp(z), sqrt(z)) / (3 + complex(a, a)) + log(z) * conj(z) - 1 / (4 - z) +
            angle(z) * std::complex(0.0, 2.0) + abs(z);
    return std::tuple(total, level);
  }
  std::array<Array, 2> operator()(Array x) const { return recur<Complex>(*this, -1, x, std::complex(1.0, 2.0), 0); }
};

struct RunningSum {
  void host(const HostCall& call) const {
    const auto x = call.input<double>();
    double total = call.state_before<double>()[0];
    for (std::int64_t i = 0; i < x.size(); ++i) {
      call.output<double>(0)[i] = total += x[i];
      call.output<double>(1)[i] = static_cast<double>(call.offset(0) + i);
    }
    call.state_after<double>()[0] = total;
  }
};

struct Total {
  static constexpr auto doc = "A running sum, and each index.";
  std::array<Array, 2> operator()(Array x) const {
    const Output like{DType::float64, x.shape()};
    const auto results = custom(RunningSum{}, {cast(x, DType::float64)}, {like, like}, {.state = {0, sizeof(double)}});
    return {results[0], results[1]};
  }
};

struct Forgiven {
  static constexpr auto doc = "Has no const, and mixes a parameter with other numbers.";
  Param<double> gain{"gain", 4.0, "A number."};
  // NOLINTNEXTLINE(readability-make-member-function-const)
  Array operator()(Array x) {
    return x * (gain * std::complex(0.0, 1.0) + sqrt(gain)) / pow(gain, 2) + pow(2, gain) * abs(gain);
  }
};

}  // namespace

WAVEFUSE_PLUGIN(stage<Root>("root"), stage<Leaking>("leaking"), stage<EveryFunction>("every_function"),
                stage<Total>("total"), stage<Forgiven>("forgiven"))
