// Blocks from C++. The Python package's tests cover the rest of these calls.
#include "wavefuse/stream.hpp"

#include <cstring>
#include <random>

#include "usage.hpp"

using namespace wavefuse;

namespace {

using Values = std::vector<double>;

const char* const smoothing = R"(
params: {gain: 1}
live: [gain]
inputs: {x: }
stages: [fir: {numtaps: 31, lowpass: 0.1, down: 3}, expr: _ * $gain, {cumsum: , as: y}, {reduce: {op: max, axes: [-1]}, as: top}]
outputs: {y, top})";

// The CPU's device memory is the host's.
void copy_bytes(void* to, const void* from, std::size_t bytes, [[maybe_unused]] bool gpu) {
  if (bytes == 0) return;
#ifdef WAVEFUSE_WITH_CUDA
  if (gpu) REQUIRE(cudaMemcpy(to, from, bytes, cudaMemcpyDefault) == cudaSuccess);
  if (gpu) return;
#endif
  std::memcpy(to, from, bytes);
}

// Adds a piece of (rows, samples) or (rows) to the rows.
void append(std::vector<Values>& rows, const Piece& piece, bool gpu) {
  const std::int64_t count = piece.type.shape.size() == 2 ? piece.type.shape[1] : 1;
  Values values(rows.size() * count);
  copy_bytes(values.data(), piece.data.get(), values.size() * sizeof(double), gpu);
  const auto strides = piece.type.strides.size() == 2 ? piece.type.strides : std::vector<std::int64_t>{count, 1};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::int64_t i = 0; i < count; ++i) rows[row].push_back(values[row * strides[0] + i * strides[1]]);
  }
}

void check_device_blocks(const std::string& device, std::int64_t rows) {
  INFO(device, " with ", rows, " rows");
  constexpr std::int64_t length = 200'003;  // so that the window moves to its other buffer
  const bool gpu = device != "cpu";
  std::mt19937 random(rows);
  Values x(rows * length);
  for (double& value : x) value = std::normal_distribution()(random);
  const Pipeline pipeline = Pipeline::from_text(smoothing, {.device = device});
  const Plan plan = pipeline.plan({{"x", {DType::float64, {rows, length}}}});
  Values y(plan.outputs()[0].bytes / sizeof(double));
  Values top(rows);
  plan.run_on_host({x.data()}, {y.data(), top.data()});

  const Stream stream = pipeline.stream({{"x", {DType::float64, {rows, 0}}}});
  const auto memory = plan.allocate(x.size() * sizeof(double));
  std::vector<Piece> pieces;
  for (std::int64_t done = 0, count = 0; done < length; done += count) {
    count = std::min<std::int64_t>(random() % (random() % 2 == 0 ? 3 : 30'000), length - done);
    Values block;
    for (std::int64_t row = 0; row < rows; ++row)
      std::copy_n(&x[row * length + done], count, std::back_inserter(block));
    copy_bytes(const_cast<void*>(memory->address), block.data(), block.size() * sizeof(double), gpu);
    pieces.push_back(stream.push_on_device({{"x", {*memory, block.size() * sizeof(double)}}}).at("y"));
  }
  CHECK_THROWS_WITH(stream.push({{"x", {}}}), doctest::Contains("device memory, as its first was"));
  const Pieces last = stream.finish();
  pieces.push_back(last.at("y"));

  std::vector<Values> joined(rows);
  for (const Piece& piece : pieces) append(joined, piece, gpu);
  append(joined, last.at("top"), gpu);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::size_t count = y.size() / rows;
    REQUIRE(joined[row].size() == count + 1);
    double most = std::abs(joined[row].back() - top[row]);
    for (std::size_t i = 0; i < count; ++i) most = std::max(most, std::abs(joined[row][i] - y[row * count + i]));
    CHECK(most < 1e-10);
  }
}

}  // namespace

TEST_CASE("blocks in a device's memory give pieces there, which last and join to the whole run's result") {
  for (const std::string& device : test_devices()) {
    for (const std::int64_t rows : {1, 3}) check_device_blocks(device, rows);
  }
}

TEST_CASE("pushing and setting without end leaves memory flat") {
  for (const std::string& device : test_devices()) {
    const Stream stream = Pipeline::from_text(smoothing, {.device = device}).stream({{"x", {DType::float64, {0}}}});
    const Values block(300, 1.0);
    const auto push_many = [&](int count) {
      for (int i = 0; i < count; ++i) {
        if (i % 100 == 0) stream.set({{"gain", std::to_string(2 + i)}});
        CHECK(stream.push({{"x", std::as_bytes(std::span(block))}}).at("y").type.shape.at(0) == 100);
      }
    };
    push_many(200);
    const FlatMemory flat(device);
    push_many(2000);
  }
}
