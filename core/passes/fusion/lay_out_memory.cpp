#include <algorithm>

#include "passes/passes.hpp"

namespace wavefuse::core {
namespace {

using Place = Buffer::Place;

constexpr std::int64_t alignment = 256;

// The elements that one batch row touches: where it starts, and runs of (stride, count).
using Footprint = std::pair<Index, std::vector<std::pair<std::int64_t, std::int64_t>>>;

std::optional<Footprint> footprint(const Index& offset, const Variables& axes) {
  Index start = offset;
  std::vector<std::pair<std::int64_t, std::int64_t>> loops;
  for (const Variable axis : axes) {
    if (axis.extent == 1) continue;
    const Index rest = substitute(start, axis, 0);
    const auto stride = static_cast<std::int64_t>(typical_stride(start, axis));
    if (stride <= 0 || start != rest + Index(axis) * stride) return std::nullopt;
    loops.emplace_back(stride, axis.extent);
    start = rest;
  }
  std::sort(loops.begin(), loops.end());
  Footprint result{start, {}};
  for (const auto& loop : loops) {
    auto& runs = result.second;
    if (!runs.empty() && runs.back().first * runs.back().second == loop.first) {
      runs.back().second *= loop.second;
    } else {
      runs.push_back(loop);
    }
  }
  return result;
}

// Whether each row loads from `buffer` only what it is about to store.
bool can_overwrite(const Kernel& kernel, BufferId buffer) {
  const Sink& sink = kernel.sink;
  if (kernel.accumulation || !sink.guards.empty() || sink.stores.size() != 1) return false;
  const std::optional<Footprint> written = footprint(sink.stores[0].offset, sink.axes);
  bool safe = true;
  for_each_program(kernel, [&](const Program& program) {
    const bool first_transform = !kernel.phases.empty() && &program == &kernel.phases[0].program &&
                                 std::holds_alternative<Transform>(kernel.phases[0].work);
    for (const Instruction& instruction : program) {
      const auto* load = instruction.as<code::Load>();
      if (load == nullptr || load->buffer != buffer) continue;
      safe = safe && (&program == &sink.program
                          ? load->offset == sink.stores[0].offset
                          : first_transform && written && footprint(load->offset, kernel.phases[0].axes) == written);
    }
  });
  return safe;
}

bool can_replace(const Plan& plan, const Step& step, BufferId old, BufferId fresh) {
  const Buffer& a = plan.buffers[old];
  const Buffer& b = plan.buffers[fresh];
  if (a.count != b.count || a.dtype != b.dtype) return false;
  if (const auto* kernel = std::get_if<Kernel>(&step.work)) return can_overwrite(*kernel, old);
  const auto* fft = std::get_if<LibraryFft>(&step.work);
  return fft != nullptr && (fft->kind == FftKind::forward || fft->kind == FftKind::inverse);
}

// Buffers that take turns in the same memory, from step `first` to step `last`. The last of them says where.
struct Tenancy {
  std::vector<BufferId> buffers;
  std::size_t first;
  std::size_t last;
};

std::vector<Tenancy> find_tenancies(const Plan& plan) {
  std::vector<std::size_t> last_use(plan.buffers.size());
  for (std::size_t i = 0; i < plan.steps.size(); i++) {
    for (const BufferId buffer : buffers_read(plan.steps[i])) last_use[buffer] = i;
  }
  std::vector<Tenancy> tenancies;
  std::vector<std::size_t> tenancy_of(plan.buffers.size());
  for (std::size_t i = 0; i < plan.steps.size(); i++) {
    const Step& step = plan.steps[i];
    std::vector<BufferId> written = buffers_written(step);
    if (const auto* custom = std::get_if<CustomStep>(&step.work)) written.push_back(custom->scratch.buffer);
    const std::vector<BufferId> read = buffers_read(step);
    for (const BufferId buffer : written) {
      if (plan.buffers[buffer].place == Place::input) continue;  // a state has its own memory
      const auto donor = std::find_if(read.begin(), read.end(), [&](BufferId old) {
        return plan.buffers[old].place == Place::arena && last_use[old] == i && can_replace(plan, step, old, buffer);
      });
      tenancy_of[buffer] = donor == read.end() ? tenancies.size() : tenancy_of[*donor];
      if (donor == read.end()) tenancies.push_back({{}, i, i});
      tenancies[tenancy_of[buffer]].buffers.push_back(buffer);
      tenancies[tenancy_of[buffer]].last = std::max(i, last_use[buffer]);
    }
  }
  return tenancies;
}

// The largest go first, since a gap that one leaves then fits any other.
void pack_arena(Plan& plan, std::vector<Tenancy> tenancies) {
  const auto bytes_of = [&](const Tenancy& tenancy) {
    return ceil_div(plan.buffers[tenancy.buffers.back()].bytes(), alignment) * alignment;
  };
  std::ranges::stable_sort(tenancies, std::greater(), bytes_of);
  std::vector<std::pair<Range, const Tenancy*>> placed;  // by where they begin
  for (const Tenancy& tenancy : tenancies) {
    const std::int64_t bytes = bytes_of(tenancy);
    std::int64_t offset = 0;
    for (const auto& [taken, other] : placed) {
      if (taken.begin >= offset + bytes) break;
      if (other->first <= tenancy.last && tenancy.first <= other->last) offset = std::max(offset, taken.end);
    }
    const auto next = std::ranges::upper_bound(placed, offset, {}, [](const auto& each) { return each.first.begin; });
    placed.insert(next, {{offset, offset + bytes}, &tenancy});
    plan.arena_bytes = std::max(plan.arena_bytes, offset + bytes);
    for (const BufferId id : tenancy.buffers) plan.buffers[id].offset = offset;
  }
}

}  // namespace

bool write_over_input(Plan& plan, int input_slot, int output_slot) {
  const auto is_in = [&](Place place, int slot) {
    return [&, place, slot](BufferId id) { return plan.buffers[id].place == place && plan.buffers[id].slot == slot; };
  };
  // The last tile reads some rows again.
  if (plan.tiles) return false;
  std::optional<BufferId> input;
  bool overwritten = false;
  for (const Step& step : plan.steps) {
    const std::vector<BufferId> read = buffers_read(step);
    const std::vector<BufferId> written = buffers_written(step);
    const auto from = std::ranges::find_if(read, is_in(Place::input, input_slot));
    const auto to = std::ranges::find_if(written, is_in(Place::output, output_slot));
    if (from != read.end()) {
      input = *from;
      if (overwritten || (to != written.end() && !can_replace(plan, step, *from, *to))) return false;
    }
    overwritten = overwritten || to != written.end();
  }
  if (input) std::tie(plan.buffers[*input].place, plan.buffers[*input].slot) = std::pair(Place::output, output_slot);
  return true;
}

bool repeat_in_kernel(Plan& plan, std::int64_t rounds) {
  auto* const kernel = plan.steps.size() == 1 ? std::get_if<Kernel>(&plan.steps[0].work) : nullptr;
  const auto first = std::ranges::find_if(
      plan.buffers, [](const Buffer& buffer) { return buffer.place == Place::input && buffer.slot == 0; });
  const auto carried = static_cast<BufferId>(first - plan.buffers.begin());
  if (kernel == nullptr || plan.tiles || !can_replace(plan, plan.steps[0], carried, kernel->sink.buffer)) return false;
  kernel->rounds = {rounds, carried};
  return true;
}

void lay_out_memory(Plan& plan) {
  struct Output {
    Buffer buffer;
    std::size_t first_write;
    std::size_t free_from = 0;
  };
  const std::vector<Tenancy> tenancies = find_tenancies(plan);
  std::vector<Output> outputs;
  for (const Tenancy& tenancy : tenancies) {
    const Buffer& buffer = plan.buffers[tenancy.buffers.back()];
    if (buffer.place == Place::output) outputs.push_back({buffer, tenancy.first});
  }

  std::vector<Tenancy> in_arena;
  for (const Tenancy& tenancy : tenancies) {
    Buffer home = plan.buffers[tenancy.buffers.back()];
    // An output is only known to be aligned to its own dtype, and holds no custom step's scratch.
    const auto host = std::find_if(outputs.begin(), outputs.end(), [&](const Output& output) {
      return home.place == Place::arena && home.dtype == output.buffer.dtype && home.dtype != DType::uint8 &&
             home.count <= output.buffer.count && output.free_from <= tenancy.first &&
             tenancy.last < output.first_write;
    });
    if (host != outputs.end()) {
      host->free_from = tenancy.last + 1;
      home = host->buffer;
    } else if (home.place == Place::arena && home.count > 0) {
      in_arena.push_back(tenancy);
    }
    for (const BufferId id : tenancy.buffers) {
      plan.buffers[id].place = home.place;
      plan.buffers[id].slot = home.slot;
      plan.buffers[id].offset = home.offset;
    }
  }
  pack_arena(plan, std::move(in_arena));
}

}  // namespace wavefuse::core
