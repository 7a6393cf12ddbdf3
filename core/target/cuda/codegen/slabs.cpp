#include "target/cuda/codegen/slabs.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "target/cuda/codegen/generate.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t most_slabs = 1024;

// Whether no slab touches memory that another writes. Those that work up or down through memory pass.
bool are_independent(const Plan& plan, const std::vector<const Launch*>& launches, std::int64_t slabs) {
  struct Use {
    Buffer::Place place;
    int slot;
    Range bytes;
    std::int64_t slab;
  };
  std::vector<Use> uses;
  std::vector<Use> writes;
  for (std::int64_t slab = 0; slab < slabs; slab++) {
    for (const Launch* launch : launches) {
      const std::int64_t blocks = launch->blocks / slabs;
      for (const auto& [id, elements, written] : launch->touches({slab * blocks, (slab + 1) * blocks})) {
        const Buffer& buffer = plan.buffers[id];
        if (buffer.place == Buffer::Place::table) continue;
        const std::int64_t size = size_of(buffer.dtype);
        uses.push_back({buffer.place,
                        buffer.slot,
                        {buffer.offset + elements.begin * size, buffer.offset + elements.end * size},
                        slab});
        if (written) writes.push_back(uses.back());
      }
    }
    const auto meets_another = [&](const Use& write) {
      return std::ranges::any_of(uses, [&](const Use& use) {
        return use.slab != write.slab && use.place == write.place && use.slot == write.slot &&
               !overlap(use.bytes, write.bytes).empty();
      });
    };
    // Most that fail do so at once.
    if ((slab == 1 || slab + 1 == slabs) && std::ranges::any_of(writes, meets_another)) return false;
  }
  return true;
}

// The numbers of slabs to try for an array of so many bytes, from the best.
using Counts = Sizes (*)(std::int64_t bytes, const Target&);

Sizes for_lanes(std::int64_t bytes, const Target& target) {
  Sizes counts;
  for (const std::int64_t largest : {Tiles::best_bytes(target), Tiles::most_bytes(target)}) {
    const std::int64_t fewest = ceil_div(bytes, largest);
    for (std::int64_t slabs = fewest; slabs <= std::min(2 * fewest, most_slabs); slabs++) counts.push_back(slabs);
  }
  return counts;
}

Sizes for_one_launch(std::int64_t bytes, const Target& target) {
  Sizes counts;
  const std::int64_t most = std::min(3 * bytes / (2 * Tiles::best_bytes_at_once(target)), most_slabs);
  for (std::int64_t slabs = most; slabs * Tiles::most_bytes_at_once(target) >= bytes; slabs--) counts.push_back(slabs);
  return counts;
}

bool is_beyond_cache(std::int64_t bytes, const Target& target) { return bytes >= 2 * target.cache_bytes; }

std::optional<SlabRun> cut_into_slabs(const Plan& plan, const std::vector<std::optional<GeneratedStep>>& code,
                                      std::size_t first, std::size_t end, Counts counts) {
  std::vector<const Launch*> launches;
  std::int64_t common = 0;
  std::int64_t bytes = 0;
  for (std::size_t i = first; i < end; i++) {
    if (!code[i] || code[i]->launches.size() != 1 || !code[i]->launches.front().touches) return std::nullopt;
    if (i > first && !contains(buffers_read(plan.steps[i]), buffers_written(plan.steps[i - 1]).front()))
      return std::nullopt;
    common = std::gcd(common, launches.emplace_back(&code[i]->launches.front())->blocks);
    if (i + 1 < end) bytes = std::max(bytes, plan.buffers[buffers_written(plan.steps[i]).front()].bytes());
  }
  if (!is_beyond_cache(bytes, plan.target)) return std::nullopt;
  for (const std::int64_t slabs : counts(bytes, plan.target)) {
    if (common % slabs == 0 && are_independent(plan, launches, slabs))
      return SlabRun{first, end, slabs, Tiles::lanes_for(bytes / slabs, plan.target)};
  }
  return std::nullopt;
}

std::vector<SlabRun> find_runs(const Plan& plan, const std::vector<std::optional<GeneratedStep>>& code, Counts counts) {
  std::vector<SlabRun> runs;
  for (std::size_t first = 0; !plan.tiles && first + 1 < code.size(); first++) {
    SlabRun run{first, first + 1, 0, 1};
    while (run.end < code.size()) {
      const std::optional<SlabRun> longer = cut_into_slabs(plan, code, first, run.end + 1, counts);
      if (!longer) break;
      run = *longer;
    }
    if (run.slabs > 0) runs.push_back(run);
    first = run.end - 1;
  }
  return runs;
}

}  // namespace

std::vector<Touch> touches_of(const Kernel& kernel, Range rows) {
  const Variable row{-1, std::min(rows.end, point_count(kernel.batch)) - rows.begin};
  const Indices at = unflatten(Index(row) + rows.begin, sizes_of(kernel.batch));
  std::map<int, Index> loops;
  for (std::size_t i = 0; i < at.size(); i++) loops[kernel.batch[i].id] = at[i];
  std::map<std::pair<BufferId, bool>, Range> reach;
  const auto add = [&](BufferId buffer, const Index& offset, bool written) {
    const Index within = bound(offset, loops);
    Range& range = reach[{buffer, written}];
    range = hull(range, {within.low(), within.high() + 1});
  };
  for_each_program(kernel, [&](const Program& program) {
    for (const Instruction& instruction : program) {
      if (const auto* load = instruction.as<code::Load>()) add(load->buffer, load->offset, false);
    }
  });
  for (const Store& store : kernel.sink.stores) add(kernel.sink.buffer, store.offset, true);
  std::vector<Touch> touches;
  touches.reserve(reach.size());
  for (const auto& [key, range] : reach) touches.push_back({key.first, range, key.second});
  return touches;
}

std::vector<SlabRun> find_slab_runs(const Plan& plan, const std::vector<std::optional<GeneratedStep>>& code) {
  return find_runs(plan, code, for_lanes);
}

std::vector<SlabRun> find_thin_slab_runs(const Plan& plan) {
  const auto is_large = [&](const Buffer& buffer) { return is_beyond_cache(buffer.bytes(), plan.target); };
  if (plan.steps.size() < 2 || std::ranges::none_of(plan.buffers, is_large)) return {};
  std::vector<std::optional<GeneratedStep>> code;
  for (const Step& step : plan.steps) {
    const auto* kernel = std::get_if<Kernel>(&step.work);
    code.push_back(kernel != nullptr && has_transform(*kernel) ? generate(plan, step) : std::nullopt);
  }
  return find_runs(plan, code, for_one_launch);
}

}  // namespace wavefuse::core
