// Blocks that a program pushes give what one whole run does.
#include "pushing.hpp"

using namespace pushing;
using doctest::Contains;

namespace {

std::string chain(const std::string& stages) {
  return "inputs: {x: {rate: 1000}}\nstages: " + stages + "\noutputs: {y: {file: never_written.npy}}";
}

// One plan for all of it, with no session.
HostArray whole_run(const std::string& yaml, const Sizes& sizes, const Doubles& x) {
  const Job job = job_of(yaml, {{{"x", {.array = ArraySpec{DType::float64, sizes}}}}});
  const Graph graph = job.describe({.sinks = false}).graph;
  HostArray result{sizes_of(graph[graph.outputs[0]].shape), HostBuffer(bytes_of(graph[graph.outputs[0]]))};
  const auto cpu = open_device({DeviceChoice::Kind::cpu});
  Residency residency(*cpu);
  residency.add_input(bytes(x));
  residency.add_output(result.data.span());
  compile(graph, *cpu, {}).executable->run(residency.bindings());
  return result;
}

// Along the one axis on which the pieces are shorter than the whole, or else the first.
Doubles joined(const std::vector<HostArray>& pieces, const Sizes& whole) {
  std::int64_t outer = 1;
  for (const HostArray& piece : pieces) {
    const auto axis = std::ranges::mismatch(whole, piece.sizes).in1;
    if (axis != whole.end()) outer = element_count(Sizes(whole.begin(), axis));
  }
  Doubles all;
  for (std::int64_t row = 0; row < outer; ++row) {
    for (const HostArray& piece : pieces) {
      const auto values = parts_of<double>(piece.data.span());
      const std::size_t each = values.size() / outer;
      std::ranges::copy(values.subspan(row * each, each), std::back_inserter(all));
    }
  }
  return all;
}

void check_pieces(const std::string& device, const std::string& stages, std::int64_t rows, unsigned seed) {
  INFO(stages, " on ", device, " with ", rows, " rows");
  constexpr std::int64_t length = 701;
  const Doubles x = noise(rows * length, seed);
  const Sizes sizes = rows == 1 ? Sizes{length} : Sizes{rows, length};
  const HostArray expected = whole_run(chain(stages), sizes, x);

  Session session(job_of(chain(stages), {{{"x", blocks_of(sizes)}}}), keeping(device));
  std::mt19937 random(seed);
  std::vector<HostArray> pieces;
  for (std::int64_t done = 0, count = 0; done < length; done += count) {
    // Empty, short and long blocks, and now and then the last length again.
    if (random() % 4 != 0) count = static_cast<std::int64_t>(random() % (random() % 2 == 0 ? 5 : 200));
    count = std::min(count, length - done);
    Doubles block;
    for (std::int64_t row = 0; row < rows; ++row)
      std::copy_n(&x[row * length + done], count, std::back_inserter(block));
    session.push({{0, bytes(block)}});
    if (auto piece = session.pull(0)) pieces.push_back(std::move(*piece));
  }
  RunReport report = session.finish();
  CHECK(report.outputs[0].sizes == expected.sizes);
  pieces.push_back(std::move(report.outputs[0].values.value()));
  CHECK(distance(joined(pieces, expected.sizes), doubles(expected)) < 1e-11);
}

}  // namespace

TEST_CASE("pushed pieces of random lengths join to the whole run's result") {
  unsigned seed = 0;
  for (const std::string& device : devices()) {
    for (const char* stages :
         {"[expr: _ * sin(index(-1) / 50) + coord(-1)]", "[fir: {numtaps: 31, lowpass: 100, down: 3}, cumsum]",
          "[iir: {order: 3, lowpass: 100}, fir: {taps: [1, -2, 3]}]", "[resample: {up: 3, down: 7}]",
          "[mix: 12.3, fm_demod]", "[stft: 16]", "[frame: {size: 12, hop: 5}, window, overlap_add: {hop: 4}]",
          "[cumsum, slice: {start: 37, stop: -11}, pad: {before: 20, after: 45}]", "[slice: {stop: 120}]",
          "[welch: 16, db]", "[reduce: mean]", "[peak: {axes: [-1]}, convert: float64]"}) {
      ++seed;
      check_pieces(device, stages, seed % 2 == 0 ? 1 : 3, seed);
    }
  }
}

TEST_CASE("a push gives all that its samples complete, and finishing gives the tail") {
  Session session(job_of(chain("[cumsum, pad: {after: 2}]"), {{{"x", blocks_of({1})}}}), keeping("cpu"));
  CHECK(exchange(session, {1, 2, 3}) == Doubles{1, 3, 6});
  CHECK(exchange(session, {}).empty());
  CHECK(exchange(session, {4}) == Doubles{10});
  CHECK(doubles(session.finish().outputs[0].values.value()) == Doubles{0, 0});
  CHECK(refusal([&] { exchange(session, {1}); }) == Contains("finished"));
}

TEST_CASE("two inputs are pushed together, and a wrong push changes nothing") {
  const Replacements both{{{"a", blocks_of({1})}, {"b", blocks_of({1})}}};
  Session session(job_of("{inputs: {a, b}, stages: [expr: a - b, cumsum], outputs: {y}}", both), keeping("cpu"));
  const Doubles a{5, 7, 9};
  const Doubles b{1, 2, 3};
  CHECK(refusal([&] { session.push({{0, bytes(a)}}); }) == Contains("'b' needs a block too"));
  CHECK(refusal([&] { session.push({{0, bytes(a)}, {1, bytes(b).first(8)}}); }) == Contains("has 1 samples"));
  CHECK(refusal([&] { session.push({{0, bytes(a).first(5)}, {1, bytes(b)}}); }) == Contains("whole number"));
  for (const Doubles& expected : {Doubles{4, 9, 15}, {19, 24, 30}}) {
    session.push({{0, bytes(a)}, {1, bytes(b)}});
    CHECK(doubles(session.pull(0).value()) == expected);
  }
  Session apart(job_of("{inputs: {a, b}, outputs: {a, b}}", both), keeping("cpu"));
  apart.push({{0, bytes(a)}, {1, bytes(b)}});
  CHECK(doubles(apart.pull(0).value()) == a);
  CHECK(doubles(apart.pull(1).value()) == b);
}

TEST_CASE("a stage that needs the whole signal is refused before any push") {
  CHECK(refusal([] {
          Session(job_of(chain("[normalize: peak]"), {{{"x", blocks_of({1})}}}), keeping("cpu"));
        }) == Contains("'normalize' needs the whole signal"));
}

TEST_CASE("a cancelled session computes no more") {
  Session session(job_of(chain("[cumsum]"), {{{"x", blocks_of({1})}}}), keeping("cpu"));
  CHECK(exchange(session, {1, 2}) == Doubles{1, 3});
  CHECK_FALSE(session.cancel());
  CHECK_THROWS_WITH(exchange(session, {1}), Contains("cancelled"));
}
