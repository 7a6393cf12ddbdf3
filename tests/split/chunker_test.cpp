// The values that chunks give are tested end to end, in tests/pipelines. These are about what they cost.
#include "passes/split/chunker.hpp"
#include "target/cuda/codegen/gpu_target.hpp"

#include <doctest/doctest.h>

#include <set>

#include "ir/builder.hpp"
#include "passes/split/plan_spread.hpp"

namespace wavefuse::core {
namespace {

struct Stream {
  Workload work;
  Builder builder{work.graph};
  NodeId signal = builder.input(DType::float32, {100003});

  Sweep sweep_of(NodeId result) {
    builder.output(result);
    work.output_slots = {0};
    return split(work, 0, 0, [](int, int) { return false; }).sweep;
  }
};

std::vector<Chunk> chunks_of(const Sweep& sweep, std::int64_t step) {
  std::vector<Chunk> chunks;
  for (Chunker chunker(sweep, step); !chunker.finished();) {
    if (std::optional<Chunk> chunk = chunker.next()) chunks.push_back(std::move(*chunk));
  }
  return chunks;
}

TEST_CASE_FIXTURE(Stream, "a long stream needs only a few plans, and no chunk reads much more than its step") {
  const NodeId mixed = builder.map(WF_MAP_MULTIPLY, {signal, builder.index(signal, 0)});
  const NodeId summed = builder.scan(mixed, 0, {{1, 0, 0, 1, -1, 0}});
  const NodeId resampled = builder.convolve(summed, builder.input(DType::float32, {301}), {0}, 2, 3);
  const Sweep sweep = sweep_of(builder.frame(resampled, 0, 64, 10));
  CHECK(sweep.period == 15);

  for (const std::int64_t step : {15, 3000}) {
    std::set<std::vector<std::int64_t>> signatures;
    std::int64_t longest = 0;
    for (const Chunk& chunk : chunks_of(sweep, step)) {
      signatures.insert(chunk.signature);
      for (const Chunk::Input& input : chunk.inputs) longest = std::max(longest, input.range.size());
    }
    CHECK(signatures.size() <= 4);
    CHECK(longest <= step + 300);
  }
}

TEST_CASE("looking ahead changes no chunk, whether or not the step that it expects comes") {
  Workload work{{}, {0}};
  Builder b(work.graph);
  const NodeId signal = b.input(DType::float32, {Extent::open(pipe_symbol)});
  const NodeId summed = b.scan(b.map(WF_MAP_MULTIPLY, {signal, b.index(signal, 0)}), 0, {{1, 0, 0, 1, -1, 0}});
  b.output(b.convolve(summed, b.input(DType::float32, {31}), {0}, 2, 3));
  const Sweep sweep = split(work, 0, 0, [](int, int) { return false; }).sweep;
  Chunker plain(sweep, 300);
  Chunker eager(sweep, 300);
  const std::array steps{100, 100, 100, 100, 7, 7, 7, 64, 64, 64};
  for (const int& step : steps) {
    const std::int64_t position = plain.position() + step;
    // The last chunk then has the filter's tail too.
    for (Chunker* chunker : {&plain, &eager}) {
      if (&step == &steps.back()) chunker->end_at(position);
    }
    const Chunk expected = plain.next(position).value();
    const Chunk chunk = eager.next(position).value();
    eager.look_ahead();
    CHECK(chunk.signature == expected.signature);
    CHECK(chunk.offsets == expected.offsets);
    CHECK((chunk.outputs.at(0).range == expected.outputs.at(0).range));
    CHECK(eager.position() == position);
    CHECK(eager.stands_with(plain));
  }
}

TEST_CASE_FIXTURE(Stream, "a scan walks through what a slice skips, a step at a time") {
  const Sweep sweep = sweep_of(builder.slice(builder.scan(signal, 0, {{1, 0, 0, 1, -1, 0}}), 0, 90000, 10));
  const std::vector<Chunk> chunks = chunks_of(sweep, 1000);
  CHECK(chunks.size() == 91);
  for (const Chunk& chunk : chunks) CHECK(chunk.inputs.at(0).range.size() <= 1000);
}

TEST_CASE_FIXTURE(Stream, "a custom operation is told where its piece starts, overlap included") {
  wf_custom table{.size = sizeof table, .splittable_axes = 1, .overlap_before = {3}, .overlap_after = {2}};
  table.host = [](void*, const wf_custom_call*) -> wf_status { return WF_OK; };
  const auto code = std::make_shared<const CustomCode>(table, nullptr);
  const Sweep sweep = sweep_of(builder.custom(code, {signal}, {{DType::float32, {100003}}}).front());
  const Chunk chunk = chunks_of(sweep, 1000).at(1);
  CHECK((chunk.outputs.at(0).range == Range{998, 1998}));
  CHECK((chunk.inputs.at(0).range == Range{995, 2000}));
  CHECK(chunk.custom_offsets.at(0) == 995);
}

TEST_CASE_FIXTURE(Stream, "a long chain of two-pass stages is held, where there is room, and not computed again") {
  NodeId x = signal;
  for (int i = 0; i < 30; i++) x = builder.map(WF_MAP_SUBTRACT, {x, builder.reduce(x, ReduceOp::max, {0})});
  builder.output(x);
  work.output_slots = {0};
  const auto passes = [&](std::int64_t memory) {
    return plan_sweeps(work, {typical_gpu("sm_90"), {}, {{1}}, memory, 1 << 30, 1000}).sweeps.size();
  };
  CHECK(passes(1 << 30) == 5);
  CHECK(passes(300000) == 31);
}

TEST_CASE("stages between spread transforms run in place, unless they move values") {
  for (const bool moves : {false, true}) {
    Workload work{{}, {0}};
    Builder b(work.graph);
    NodeId x = b.fft(b.input(DType::float32, {45, 34, 50}), FftKind::real_forward, {0, 1, 2});
    x = b.map(WF_MAP_MULTIPLY, {moves ? b.roll(x, 0, 3) : x, b.map(WF_MAP_ADD, {b.coord(x, 0), b.coord(x, 1)})});
    b.output(b.fft(x, FftKind::real_inverse, {0, 1, 2}, 50));
    const SplitOptions options{typical_gpu("sm_90"), {}, {{3}}, 1 << 30, 1 << 30, 0, 4};
    const std::vector<Chunk> chunks = plan_spread(work, options).value().between.chunks;
    CHECK(chunks.size() == 4);
    for (const Chunk& chunk : chunks) {
      const auto [input, output] = chunk.share_slots().value();
      Plan plan = make_plan(chunk.graph, options.target);
      CHECK(write_over_input(plan, input, output) == !moves);
      CHECK(plan.arena_bytes == 0);
    }
  }
}

}  // namespace
}  // namespace wavefuse::core
