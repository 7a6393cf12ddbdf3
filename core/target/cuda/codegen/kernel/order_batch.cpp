#include "target/cuda/codegen/kernel/order_batch.hpp"

#include <algorithm>

#include "target/cuda/codegen/access.hpp"

namespace wavefuse::core {
namespace {

constexpr std::int64_t line_bytes = 128;
constexpr std::int64_t small_table_bytes = 16 << 10;
constexpr std::int64_t few_values = 4;

std::int64_t values_read(const Access& access, Variables loops) {
  std::erase_if(loops, [&](Variable loop) { return !depends_on(access.offset, loop); });
  return point_count(loops);
}

int count_atoms(Kernel& kernel) {
  int count = 0;
  for_each_index(kernel,
                 [&](Index& index) { for_each_atom(index, [&](const Atom& atom) { count += atom.operand ? 1 : 0; }); });
  return count;
}

// Two loops become one if that adds no division to any index.
void merge_loops(Kernel& kernel) {
  for (std::size_t i = kernel.batch.size(); i > 1; i--) {
    const Variable outer = kernel.batch[i - 2];
    const Variable inner = kernel.batch[i - 1];
    const Variable both{outer.id, outer.extent * inner.extent};
    Kernel merged = kernel;
    for_each_index(merged, [&](Index& index) {
      index = substitute(index, [&](const Atom& atom) {
        if (atom.kind != Atom::Kind::variable) return Index(Term{atom});
        return atom.id == outer.id   ? Index(both) / inner.extent
               : atom.id == inner.id ? Index(both) % inner.extent
                                     : Index(Term{atom});
      });
    });
    if (count_atoms(merged) > count_atoms(kernel)) continue;
    merged.batch[i - 2] = both;
    std::erase(merged.batch, inner);
    kernel = std::move(merged);
  }
}

void move_inside(Kernel& kernel, Variable loop) {
  std::erase(kernel.batch, loop);
  kernel.batch.push_back(loop);
}

// Leaves the loop's high part in its place, and returns its low part, which is not in the batch yet.
Variable split_off(Kernel& kernel, Variable loop, std::int64_t size, int id) {
  if (loop.extent <= size) {
    std::erase(kernel.batch, loop);
    return loop;
  }
  const Variable high{loop.id, ceil_div(loop.extent, size)};
  const Variable low{id, size};
  const Index joined = Index(high) * size + low;
  for_each_index(kernel, [&](Index& index) { index = substitute(index, loop, clamp(joined, 0, loop.extent - 1)); });
  if (loop.extent % size != 0) kernel.sink.guards.push_back({joined, loop.extent});
  std::replace(kernel.batch.begin(), kernel.batch.end(), loop, high);
  return low;
}

// The batch loop along which an access is closest, if no loop on chip is closer.
std::optional<Variable> closest_batch_loop(const Kernel& kernel, const Index& offset, Variables loops) {
  const std::size_t on_chip = loops.size();
  loops.insert(loops.end(), kernel.batch.begin(), kernel.batch.end());
  const std::optional<Variable> loop = nearest(offset, loops);
  return loop && std::count(loops.begin() + static_cast<std::ptrdiff_t>(on_chip), loops.end(), *loop) != 0
             ? loop
             : std::nullopt;
}

}  // namespace

Neighbours order_batch(const Plan& plan, Kernel& kernel) {
  std::erase_if(kernel.batch, [](Variable loop) { return loop.extent == 1; });
  merge_loops(kernel);
  constexpr int spare_id = 1 << 16;

  const Access store = main_store(plan, kernel.sink);
  // A reduction's few stores do not matter.
  const bool stores_matter = kernel.phases.empty() || !kernel.sink.axes.empty();
  const auto stored = stores_matter ? closest_batch_loop(kernel, store.offset, kernel.sink.axes) : std::nullopt;
  std::optional<Variable> loaded;
  std::optional<Variable> tabled;
  std::optional<Access> later_load;
  if (const auto load = main_load(plan, kernel.sink.program); load && kernel.phases.empty()) {
    loaded = closest_batch_loop(kernel, load->offset, {});
  }
  for (const Phase& phase : kernel.phases) {
    const std::optional<Access> load = main_load(plan, phase.program);
    const bool first = &phase == &kernel.phases.front();
    if (!load || (!first && load->buffer_bytes <= small_table_bytes)) continue;
    Variables loops = phase.axes;
    if (const auto* reduction = std::get_if<Reduction>(&phase.work)) {
      if (const auto term = nearest(load->offset, reduction->over);
          term && !kernel.batch.empty() &&
          distance(load->offset, *term) < distance(load->offset, kernel.batch.back())) {
        loops.push_back(*term);
      }
    }
    (first ? loaded : tabled) = closest_batch_loop(kernel, load->offset, loops);
    if (!first) later_load = load;
    // A filter may be read beside the data, in another order.
    const auto second = first && has_transform(kernel) ? main_load(plan, phase.program, load->buffer) : std::nullopt;
    if (second && second->buffer_bytes > small_table_bytes && values_read(*second, phase.axes) > few_values) {
      tabled = closest_batch_loop(kernel, second->offset, loops);
      if (tabled) later_load = second;
    }
  }

  if (stored && loaded && stored != loaded && kernel.phases.empty()) {
    // A transposition: each block takes a patch, so that both sides use whole sectors.
    const Variable across = split_off(kernel, *loaded, 64, spare_id);
    const Variable along =
        split_off(kernel, *stored, std::max<std::int64_t>(16, 32 / store.element_bytes), spare_id + 1);
    kernel.batch.insert(kernel.batch.end(), {across, along});
    return Neighbours::in_the_data;
  }
  const std::optional<Variable> inner = stored ? stored : loaded ? loaded : tabled;
  if (inner) move_inside(kernel, *inner);
  if (kernel.batch.size() > 1 && has_transform(kernel)) {
    const Variable loop = kernel.batch.back();
    const std::int64_t line = line_bytes / size_of(kernel.phases[0].program[kernel.phases[0].value].dtype);
    const auto reuses = [&](Variable outer) { return outer != loop && !depends_on(later_load->offset, outer); };
    if (later_load && later_load->buffer_bytes > plan.target.cache_bytes / 4 &&
        std::any_of(kernel.batch.begin(), kernel.batch.end(), reuses)) {
      // Rows that share a part of a filter too large for the cache run together.
      const Variable low = split_off(kernel, loop, loop.extent % 256 == 0 ? 256 : line, spare_id);
      std::stable_partition(kernel.batch.begin(), kernel.batch.end(),
                            [&](Variable outer) { return depends_on(later_load->offset, outer); });
      kernel.batch.push_back(low);
    } else if (inner && loop.extent % line != 0 && loop.extent > 24 * line) {
      // Each block starts on a cache line of a padded row.
      const Variable low = split_off(kernel, loop, line, spare_id);
      kernel.batch.push_back(low);
    }
  }
  return stored || loaded ? Neighbours::in_the_data : tabled ? Neighbours::in_a_table : Neighbours::apart;
}

}  // namespace wavefuse::core
