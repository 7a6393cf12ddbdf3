#include "ir/builder.hpp"

#include <doctest/doctest.h>

#include <type_traits>

#include "plan/memory.hpp"

namespace wavefuse::core {
namespace {

template <class Span>
concept Indexable = requires(Span span) {
  span[0];
};
static_assert(Indexable<HostSpan> && !Indexable<DeviceSpan>);
static_assert(!std::is_constructible_v<ConstHostSpan, DeviceSpan> && !std::is_constructible_v<DeviceSpan, HostSpan>);
static_assert(!std::is_convertible_v<DeviceSpan, const void*>);

TEST_CASE("literals take the precision of the array that they meet") {
  Graph graph;
  Builder b(graph);
  const auto sum_type = [&](NodeId x, NodeId y) { return b[b.map(WF_MAP_ADD, {x, y})].dtype; };
  const NodeId single = b.input(DType::float32, {4});
  CHECK(sum_type(single, b.index(single, 0)) == DType::float32);
  CHECK(sum_type(b.scalar(1.0), b.index(single, 0)) == DType::float64);
  CHECK(sum_type(b.input(DType::int16, {4}), b.scalar({0, 1})) == DType::complex64);
  CHECK(sum_type(b.input(DType::int32, {4}), single) == DType::float64);
}

TEST_CASE("frequency coordinates follow shifts and slices, and an inverse restores the axis") {
  Graph graph;
  Builder b(graph);
  const NodeId spectrum = b.fft(
      b.with_axis(b.input(DType::float32, {5}), 0, Axis{.size = sizeof(Axis), .stated = 1, .step = 0.1, .unit = "s"}),
      FftKind::forward, {0});
  const auto check_coordinates = [&](NodeId x, const std::vector<double>& expected) {
    for (std::int64_t i = 0; i < std::ssize(expected); i++)
      CHECK(coordinate(b[x].axes[0], i) == doctest::Approx(expected[i]));
  };
  check_coordinates(spectrum, {0, 2, 4, -4, -2});
  check_coordinates(b.roll(spectrum, 0, 2), {-4, -2, 0, 2, 4});
  check_coordinates(b.roll(b.roll(spectrum, 0, 2), 0, -2), {0, 2, 4, -4, -2});
  check_coordinates(b.slice(spectrum, 0, 4, 3, -2), {-2, 4, 0});
  check_coordinates(b.fft(spectrum, FftKind::inverse, {0}), {0, 0.1, 0.2});
  CHECK(std::string(b[spectrum].axes[0].unit) == "Hz");
}

TEST_CASE("an open length stays a formula until it is bound") {
  Graph graph;
  Builder b(graph);
  const NodeId frames = b.frame(b.input(DType::float32, {2, Extent::open()}), -1, 8, 3);
  CHECK(describe(b[frames]) == "float32[2, ?, 8]");
  CHECK_THROWS_AS(b.fft(frames, FftKind::forward, {1}), Error);
  CHECK(describe(bind_length(graph, 21)[frames]) == "float32[2, 5, 8]");
  CHECK(describe(bind_length(graph, 1)[frames]) == "float32[2, 0, 8]");
}

TEST_CASE("a shape that overflows is refused") {
  Graph graph;
  CHECK_THROWS_AS(Builder(graph).input(DType::float32, {std::int64_t{1} << 40, std::int64_t{1} << 40}), Error);
}

}  // namespace
}  // namespace wavefuse::core
