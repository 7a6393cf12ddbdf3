#include <doctest/doctest.h>

#include <set>

#include "kernels/graphs.hpp"
#include "target/cuda/codegen/generate.hpp"
#include "target/cuda/codegen/kernel/block.hpp"

namespace wavefuse::core::test {
namespace {

struct Case {
  Sizes sizes;
  Axes axes;
  int kernels;
  std::string arch = "sm_90";
};

void check_filters(const std::vector<Case>& cases, DType dtype, bool real = false) {
  for (const Case& each : cases) {
    INFO(to_string(shape_of(each.sizes)));
    check(filter_graph(each.sizes, each.axes, dtype, real), {each.kernels, each.arch});
  }
}

void check_lone(const std::vector<Case>& cases, FftKind kind, DType dtype) {
  for (const Case& each : cases) {
    INFO(to_string(shape_of(each.sizes)));
    Sizes sizes = each.sizes;
    if (kind == FftKind::real_inverse) sizes[each.axes.back()] = sizes[each.axes.back()] / 2 + 1;
    check(graph_of([&](Builder& b) {
            return b.fft(b.input(dtype, shape_of(sizes)), kind, each.axes, each.sizes[each.axes.back()]);
          }),
          {each.kernels, each.arch});
  }
}

TEST_CASE("a filter of each power of two up to 16384 is one kernel") {
  for (std::int64_t n = 2; n <= 16384; n *= 2) check_filters({{{3, n}, {1}, 1}}, DType::float32);
}

TEST_CASE("lengths with odd factors stay on chip") {
  for (const std::int64_t n : {3, 7, 15, 49, 80, 143, 243, 625, 1000, 3000})
    check_filters({{{5, n}, {1}, 1}}, DType::complex64);
}

TEST_CASE("primes up to 47 have butterflies of their own") {
  for (const std::int64_t n : {17, 19 * 4, 23 * 16, 29 * 29, 1023, 37, 41 * 2, 43 * 3, 47 * 8})
    check_filters({{{5, n}, {1}, 1}}, DType::complex64);
  check_filters({{{3, 17, 38}, {1, 2}, 1}, {{62, 9}, {0}, 1}, {{17 * 2048}, {0}, 3}}, DType::float32);
  check_filters({{{3, 47 * 6}, {1}, 1}}, DType::float64);
  check_filters({{{3, 2046}, {1}, 1}, {{4, 57}, {1}, 1}}, DType::float32, true);
}

TEST_CASE("several axes, leading axes and middle axes stay on chip") {
  check_filters({{{64, 64}, {0, 1}, 1},
                 {{2, 64, 128}, {1, 2}, 1},
                 {{48, 80}, {0, 1}, 1},
                 {{7, 16, 16}, {1, 2}, 1},
                 {{2, 6, 5, 8}, {1, 2, 3}, 1},
                 {{256, 37}, {0}, 1},
                 {{3, 100, 5}, {1}, 1},
                 {{12, 3, 10}, {2, 0}, 1},
                 {{4, 1, 9}, {1, 2}, 1}},
                DType::float32);
}

TEST_CASE("no two lanes of a round share a bank, where the lengths are powers of two") {
  for (const Sizes& sizes : {Sizes{9000, 2048}, Sizes{9000, 4096}, Sizes{9000, 64, 64}, Sizes{9000, 64, 128}}) {
    INFO(to_string(shape_of(sizes)));
    const Plan plan = make_plan(filter_graph(sizes, sizes.size() == 2 ? Axes{1} : Axes{1, 2}), typical_gpu("sm_90"));
    const Chain chain = shape_block(plan, std::get<Kernel>(plan.steps.front().work), {}).chains.front();
    for (const Round& round : chain.rounds) {
      std::set<std::pair<std::int64_t, std::int64_t>> taken;  // half a warp, and a pair of banks
      for (std::int64_t lane = 0; lane < chain.size_of(round.lanes); lane++) {
        std::int64_t place = 0;
        std::int64_t rest = lane;
        for (const int id : round.lanes) {
          place += rest % chain.digits[id].size * chain.digits[id].stride;
          rest /= chain.digits[id].size;
        }
        taken.emplace(lane / 16, place % 16);
      }
      CHECK(std::ssize(taken) == chain.size_of(round.lanes));
    }
  }
}

TEST_CASE("double precision") {
  check_filters(
      {{{3, 4096}, {1}, 1}, {{2, 64, 64}, {1, 2}, 1}, {{1001, 3}, {0}, 1}, {{2, 16384}, {1}, 3}, {{2, 131}, {1}, 1}},
      DType::float64);
  check_filters({{{3, 1000}, {1}, 1}}, DType::float64, true);
}

TEST_CASE("in several passes, the turn from forward to inverse is one kernel") {
  check_filters({{{2, 65536}, {1}, 3},
                 {{30000}, {0}, 3},
                 {{2, 160, 256}, {1, 2}, 3},
                 {{9, 64, 128}, {0, 1, 2}, 3},
                 {{8192, 5}, {0}, 3},
                 {{2, 8192}, {1}, 3, "sm_75"}},
                DType::float32);
}

TEST_CASE("the pass along the rows takes a factor of columns that would fill the chip") {
  CHECK(make_plan(filter_graph({8192, 8192}, {0, 1}), typical_gpu("sm_90")).steps.size() == 3);
  check_filters({{{2, 2310, 21}, {1, 2}, 3}, {{1200, 3, 14}, {0, 2}, 3}}, DType::complex128);
  check_lone({{{3000, 33}, {0, 1}, 2}}, FftKind::inverse, DType::complex64);
  // Shorter ones too, where its rows have room.
  const Plan plan = make_plan(filter_graph({525, 300}, {0, 1}), typical_gpu("sm_90"));
  CHECK(describe(plan, plan.steps.front()) == "generated kernel: forward 5x300");
  check_filters({{{525, 70}, {0, 1}, 3}}, DType::complex64);
}

TEST_CASE("large prime factors") {
  check_filters({{{3, 131}, {1}, 1},
                 {{2, 4099}, {1}, 1},
                 {{262, 6}, {0}, 1},
                 {{2, 5999}, {1}, 1},
                 {{7, 53}, {1}, 1},
                 {{3, 127 * 16}, {1}, 1},
                 {{3, 59, 106}, {1, 2}, 0},
                 {{2, 3, 2053}, {1, 2}, 0, "sm_75"}},
                DType::complex64);
}

TEST_CASE("real transforms there and back") {
  check_filters({{{3, 4096}, {1}, 1},
                 {{5, 2}, {1}, 1},
                 {{5, 4}, {1}, 1},
                 {{4, 45}, {1}, 1},
                 {{2, 24, 40}, {1, 2}, 1},
                 {{30, 7}, {0}, 1},
                 {{10, 9}, {1, 0}, 1},
                 {{96, 1024}, {0, 1}, 3},
                 {{3, 262}, {1}, 1}},
                DType::float32, true);
}

TEST_CASE("a long real filter takes no more passes than a complex one") {
  check_filters({{{70000}, {0}, 3}, {{3, 2 * 75 * 77}, {1}, 3, "sm_75"}, {{270000}, {0}, 5, "sm_75"}}, DType::float32,
                true);
  check_filters({{{2, 3, 8192}, {2}, 3, "sm_75"}}, DType::float64, true);
}

TEST_CASE("long real transforms with any maps between them and their inverse") {
  constexpr std::int64_t length = 12000;
  for (const bool keeps_spectrum : {false, true}) {
    check(graph_of([&](Builder& b) {
            const NodeId x = b.fft(b.input(DType::float32, {3, length}), FftKind::real_forward, {1});
            const NodeId shared = b.fft(b.input(DType::float32, {length}), FftKind::real_forward, {0});
            if (keeps_spectrum) b.output(x);
            const NodeId gains = b.map(WF_MAP_ADD, {b.map(WF_MAP_ABS, {x}), b.input(DType::complex64, {3, 1})});
            const NodeId product = times(b, times(b, x, gains), b.map(WF_MAP_CONJ, {shared}));
            return b.fft(times(b, product, b.index(x, 1)), FftKind::real_inverse, {1}, length);
          }),
          {.arch = "sm_75"});
  }
}

TEST_CASE("a padded signal's first butterflies are halved under a real window, and not under a complex one") {
  for (const std::int64_t n : {12, 25, 27, 30, 31, 32, 45 * 8}) {
    for (const DType window : {DType::float32, DType::complex64}) {
      INFO(n);
      const Graph graph = graph_of([&](Builder& b) {
        const NodeId signal = b.cast(b.input(DType::float32, {3, n - 3}), DType::complex64);
        return b.fft(times(b, b.pad(signal, 1, 1, 2), b.input(window, {1, n})), FftKind::inverse, {1});
      });
      check(graph, {1});
      const Plan plan = make_plan(graph, typical_gpu("sm_90"));
      const bool is_halved = kernel_text(plan, plan.steps.front()).find("RealPoints{}") != std::string::npos;
      CHECK(is_halved == !is_complex(window));
    }
  }
}

TEST_CASE("lone transforms") {
  const std::vector<Case> cases{
      {{70, 8}, {1}, 1}, {{3, 512}, {1}, 1}, {{3, 16, 16}, {1, 2}, 1}, {{2, 35, 35}, {1, 2}, 1}, {{5, 1}, {1}, 1}};
  check_lone(cases, FftKind::forward, DType::complex64);
  check_lone(cases, FftKind::real_forward, DType::float32);
  // The input is not Hermitian, and its end bins are not real.
  check_lone(cases, FftKind::real_inverse, DType::complex64);
  check_lone({{{2, 32768}, {1}, 2},
              {{3, 4, 5, 6, 7}, {0, 1, 2, 3, 4}, 1},
              {{11, 6, 19, 4}, {1, 2}, 1},
              {{2, 6, 521, 4}, {1, 2}, 0, "sm_75"}},
             FftKind::forward, DType::complex64);
  check_lone({{{40000}, {0}, 2}}, FftKind::inverse, DType::complex64);
}

TEST_CASE("cuFFT is called only where our kernels would not beat it") {
  const auto goes_to_cufft = [](const Graph& graph) { return calls_cufft(make_plan(graph, typical_gpu("sm_90"))); };
  const auto lone = [](std::int64_t rows, std::int64_t length) {
    return graph_of([&](Builder& b) {
      return b.fft(b.input(DType::complex64, {rows, length}), FftKind::forward, {1});
    });
  };
  for (const std::int64_t length : {1023, 47 * 64, 127, 4099}) {
    INFO(length);
    CHECK_FALSE(goes_to_cufft(filter_graph({20000, length}, {1})));
    CHECK_FALSE(goes_to_cufft(lone(20000, length)));
  }
  CHECK(goes_to_cufft(lone(20000, 1000)));
  CHECK(goes_to_cufft(lone(5000, 43)));
  CHECK(goes_to_cufft(filter_graph({100, 4099}, {1})));
  CHECK(goes_to_cufft(filter_graph({20000, 8209}, {1})));
}

TEST_CASE("buffers need only their dtype's alignment") {
  check(filter_graph({3, 64}, {1}, DType::float32, true), {.skew = 1});
  check(psd_graph(1000, 64, 64, false), {.skew = 1});
}

}  // namespace
}  // namespace wavefuse::core::test
