// Changing a parameter during a run.
#include "pushing.hpp"

using namespace pushing;
using doctest::Contains;

namespace {

Job tunable(const std::string& params, const std::string& live, const std::string& stages,
            const std::string& input = "{}") {
  return job_of(
      "params: " + params + "\nlive: " + live + "\ninputs: {x: " + input + "}\nstages: " + stages + "\noutputs: {y}",
      {{{"x", blocks_of({1})}}});
}

}  // namespace

TEST_CASE("a parameter changes from the next sample, and a recursive filter keeps its state") {
  for (const std::string& device : devices()) {
    Session session(tunable("{gain: 1, offset: 0}", "[gain, offset]", "[expr: $gain * _ + $offset, cumsum]"),
                    keeping(device));
    double sum = 0;
    unsigned seed = 0;
    // Ones and zeros give graphs with fewer nodes.
    for (const auto& [gain, offset] : {std::pair{1, 0}, {3, 0}, {3, 3}, {-2, 3}, {1, 0}}) {
      session.set({{"gain", std::to_string(gain)}});
      session.set({{"offset", std::to_string(offset)}});
      const Doubles block = noise(37 + seed, seed);
      ++seed;
      Doubles expected;
      for (const double x : block) expected.push_back(sum += gain * x + offset);
      CHECK(distance(exchange(session, block), expected) < 1e-12);
    }
  }
}

TEST_CASE("new taps meet the samples that came before the change") {
  Session session(tunable("{taps: [1, 2, 3]}", "[taps]", "[fir: {taps: $taps}]"), keeping("cpu"));
  CHECK(exchange(session, {1, 10, 100}) == Doubles{1, 12, 123});
  session.set({{"taps", "[4, 5, 6]"}});
  CHECK(exchange(session, {1000, 0}) == Doubles{4560, 5600});
}

TEST_CASE("a reduction keeps its total, and listed values and what follows the stream take the change") {
  const char* const yaml = R"(
params: {gain: 2}
live: [gain]
inputs: {x: , weight: {values: [$gain], dtype: float64}}
stages: [expr: x * weight, reduce: sum, expr: _ + 1000 * $gain]
outputs: {y})";
  Session session(job_of(yaml, {{{"x", blocks_of({1})}}}), keeping("cpu"));
  const Doubles block{1, 2, 3};
  session.push({{0, bytes(block)}});
  CHECK_FALSE(session.pull(0));
  session.set({{"gain", "5"}});
  session.push({{0, bytes(block)}});
  CHECK(doubles(session.finish().outputs[0].values.value()) == Doubles{12 + 30 + 5000});
}

TEST_CASE("a change of a shape, a rate or a delay is refused, and the run goes on as it was") {
  const auto with_live = [](const std::string& live) {
    return tunable("{down: 1, taps: [1, 1], rate: 8, gain: 1}", live,
                   "[fir: {taps: $taps, down: $down}, expr: _ * $gain, cumsum]", "{rate: $rate}");
  };
  CHECK(refusal([&] { Session(with_live("[down]"), keeping("cpu")); }) == Contains("the shape that 'fir' gives"));
  CHECK(refusal([&] { Session(with_live("[rate]"), keeping("cpu")); }) == Contains("the rate that 'read x' gives"));
  Session session(with_live("[taps, gain]"), keeping("cpu"));
  CHECK(exchange(session, {1, 2}) == Doubles{1, 4});
  CHECK(refusal([&] { session.set({{"down", "2"}, {"gain", "7"}}); }) == Contains("'down' is not a live parameter"));
  CHECK(refusal([&] { session.set({{"taps", "[1, 1, 1]"}}); }) == Contains("the shape of a filter's taps"));
  CHECK(refusal([&] { session.set({{"gain", "1j"}}); }) == Contains("the dtype"));
  CHECK(refusal([&] { session.set({{"gian", "2"}}); }) == Contains("did you mean 'gain'"));
  CHECK(exchange(session, {3}) == Doubles{9});

  const Job filter = tunable("{order: 2}", "[order]", "[iir: {order: $order, lowpass: 0.1}]");
  CHECK(refusal([&] { Session(filter, keeping("cpu")); }) == Contains("state"));
}

TEST_CASE("a chunked run changes between two chunks, and a whole one cannot") {
  const char* const yaml = R"(
params: {level: 1}
live: [level]
inputs: {x: {generate: $level, shape: [12], dtype: float64}}
stages: [cumsum]
outputs: {y})";
  std::optional<Session> session;
  RunOptions options = keeping("cpu");
  options.chunk = 4;
  options.progress = [&](std::string_view, std::int64_t done, std::int64_t total) {
    if (3 * done == 2 * total && total > 0) session->set({{"level", "10"}});
  };
  session.emplace(job_of(yaml), options);
  CHECK(doubles(session->finish().outputs[0].values.value()) == Doubles{1, 2, 3, 4, 5, 6, 7, 8, 18, 28, 38, 48});

  Session whole(job_of(yaml), keeping("cpu"));
  CHECK(refusal([&] { whole.set({{"level", "10"}}); }) == Contains("in chunks"));
}
