#include "stream/reuse.hpp"

namespace wavefuse::core {
namespace {

bool computes_the_same(const Graph& a, const Graph& b) {
  const auto same_region = [](const auto& x, const auto& y) { return computes_the_same(*x, *y); };
  const auto same_node = [&](const Node& x, const Node& y) {
    return x.args == y.args && x.dtype == y.dtype && x.shape == y.shape && x.results == y.results &&
           x.op->equals(y.op) && std::ranges::equal(x.regions, y.regions, same_region);
  };
  const auto same_carry = [](const Carry& x, const Carry& y) { return x.slot == y.slot && x.next == y.next; };
  return a.inputs == b.inputs && a.outputs == b.outputs && std::ranges::equal(a.carries, b.carries, same_carry) &&
         std::ranges::equal(a.nodes, b.nodes, same_node);
}

}  // namespace

std::shared_ptr<Worker::Program> Reuse::find(const Device& device, const Graph& graph) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.device == &device && computes_the_same(entry.graph, graph); });
  if (found == entries_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found);
  return found->program;
}

void Reuse::add(const Device& device, const Graph& graph, std::shared_ptr<Worker::Program> program) {
  constexpr std::size_t most_plans = 32;
  constexpr std::int64_t most_bytes = std::int64_t{256} << 20;
  const std::lock_guard lock(mutex_);
  entries_.push_front({&device, graph, std::move(program)});
  std::int64_t bytes = 0;
  std::size_t plans = 0;
  entries_.remove_if(
      [&](const Entry& entry) { return (bytes += entry.program->bytes) > most_bytes || ++plans > most_plans; });
}

}  // namespace wavefuse::core
