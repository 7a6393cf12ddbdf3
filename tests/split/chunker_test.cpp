// The values that chunks give are tested end to end, in tests/pipelines. These are about what they cost.
#include "split/chunker.hpp"

#include <doctest/doctest.h>

#include <set>

#include "graph/builder.hpp"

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

}  // namespace
}  // namespace wavefuse::core
