// The stage v1_tour, which calls every function of the builder's table but `custom`. Its result is a list of short
// rows, each of which test_compiled.py works out with NumPy.
#include "wavefuse/sdk.hpp"

namespace {

using namespace wavefuse::sdk;

struct Tour {
  static constexpr auto doc = "A stage of the released SDK.";
  Param<double> gain{"gain", 1.0, "A number.", {.primary = true, .min = 0}};
  Param<int> shift{"shift", required, "A whole number."};
  Param<bool> loud{"loud", false, "Whether to warn."};
  Param<std::string> window{"window", "hann", "A word.", {.choices = {"hann", "hamming"}}};
  Param<std::vector<double>> taps{"taps", {1.0}, "A list."};
  Param<Formula> extra{"extra", {"_"}, "A formula."};

  Array operator()(Array x, std::optional<Array> other) const {
    if (x.rank() != 1) fail(text("it needs one axis, but ", x.describe()), "slice it first", "gain");
    if (loud) warn("as asked");
    const Extent n = x.size(0);
    Axis axis = x.axis(0);
    axis.origin = 5;
    const Array table = reshape(x, {3, -1});
    const std::vector<Array> rows{x * gain + other.value_or(0) + Array(n / 2) + index(x, 0),
                                  x + coord(with_axis(x, 0, axis), 0),
                                  formula(extra, x),
                                  cast(cast(x * 10, DType::int16), x.dtype()),
                                  reshape(transpose(table, {1, 0}), {n}),
                                  reshape(broadcast(amax(table, {1}), table.shape()), {n}),
                                  roll(pad(slice(x, 0, 1, 4, 2), 0, 1, 2), 0, shift),
                                  reshape(sum(frame(x, 0, 4, 3), {1}), {-1}),
                                  irfft(rfft(x, {0}), {0}, n.value()) + real(ifft(fft(x, {0}), {0})),
                                  gather(x, argmax(x, {0}), 0),
                                  scan(x, 0, {{1, 0, 0, 1, -0.5, 0}}),
                                  scatter(x, index(x, 0) % 2, 2),
                                  convolve(x, constant(taps), {0}),
                                  abs(random(x.dtype(), {2}, 1)) < 1,
                                  call("window", {x}, {{"kind", window}}),
                                  call("db", {with_quantity(abs(x), Quantity::amplitude)})};
    std::vector<Array> plain;
    plain.reserve(rows.size());
    for (const Array row : rows) plain.push_back(with_axis(row, 0, Axis()));
    return concat(plain, 0);
  }
};

}  // namespace

WAVEFUSE_PLUGIN(stage<Tour>("v1_tour"))
