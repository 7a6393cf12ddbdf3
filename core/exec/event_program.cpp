#include "exec/event_program.hpp"

#include "exec/junctions.hpp"

namespace wavefuse::core {
namespace {

// Brings over only the rows that were written.
void hand_over(Device& device, const Node& pack, int tap, std::span<const DeviceSpan> results, Stream stream,
               Junctions& junctions) {
  std::vector<HostBuffer> copies(results.size());
  std::vector<ConstHostSpan> spans{on_host(device, results[0], stream, copies[0])};
  const std::int64_t count = parts_of<std::int64_t>(spans[0]).front();
  const std::int64_t length = pack.results[1].second[0].value();
  for (std::size_t i = 1; i < results.size(); ++i) {
    const std::size_t bytes = count == 0 ? 0 : results[i].bytes() / length * count;
    spans.push_back(on_host(device, results[i].subspan(0, bytes), stream, copies[i]));
  }
  junctions.take_packed(tap, pack, {0, length}, spans);
  junctions.end(tap);
}

}  // namespace

ConstHostSpan on_host(Device& device, DeviceSpan result, Stream stream, HostBuffer& copy) {
  if (!device.info().target.gpu) return {reinterpret_cast<const std::byte*>(result.address()), result.bytes()};
  copy = HostBuffer(result.bytes());
  device.download(result, copy.span(), stream);
  device.synchronize(stream);
  return copy.span();
}

EventProgram::EventProgram(const Graph& graph, Device& device, const ExecuteOptions& options)
    : device_(device), options_(options), work_(workload_of(graph)), first_(make_part(work_)) {
  // The lengths of what follows seldom come again.
  options_.tune = options_.measure = false;
}

std::unique_ptr<EventProgram::Part> EventProgram::make_part(const Workload& work) const {
  const Workload ready = part_of(work, Readiness::ready);
  if (ready.output_slots.empty() && !work.output_slots.empty()) reject_circle(work);
  auto part = std::make_unique<Part>(Part{ready_graph(work)});
  const Graph& graph = part->graph;
  for (const int slot : ready.output_slots) {
    const Node& producer = graph[producer_of(graph, graph.outputs[part->slots.size()])];
    part->slots.insert(part->slots.end(), is_tap(slot) ? producer.results.size() : 1, slot);
  }
  part->compiled = compile(graph, device_, options_);
  for (std::size_t i = 0; i < part->slots.size(); ++i)
    part->packed.push_back(is_tap(part->slots[i]) ? device_.allocate(bytes_of(graph[graph.outputs[i]])) : nullptr);
  return part;
}

std::vector<EventProgram::Result> EventProgram::run(std::vector<DeviceSpan> inputs, Stream stream) {
  std::vector<Result> results(std::ranges::count_if(work_.output_slots, std::not_fn(is_tap)));
  Workload work = work_;
  Junctions junctions(work);
  inputs.resize(work.graph.inputs.size());
  std::vector<HostBuffer> events;
  Residency resident(device_, stream);
  Sizes counts;
  for (const Part* part = first_.get();;) {
    const Graph& graph = part->graph;
    Bindings bindings{inputs, {}, stream};
    for (std::size_t i = 0; i < part->slots.size(); ++i) {
      const Node& node = graph[graph.outputs[i]];
      if (!part->packed[i]) results[part->slots[i]] = {sizes_of(node.shape), device_.allocate(bytes_of(node))};
      bindings.outputs.push_back((part->packed[i] ? part->packed[i] : results[part->slots[i]].memory)->span());
    }
    part->compiled.executable->run(bindings);
    device_.synchronize(stream);
    for (std::size_t i = 0; i < part->slots.size(); ++i) {
      if (!part->packed[i] || (i > 0 && part->slots[i - 1] == part->slots[i])) continue;
      const Node& pack = graph[producer_of(graph, graph.outputs[i])];
      hand_over(device_, pack, part->slots[i], std::span(bindings.outputs).subspan(i, pack.results.size()), stream,
                junctions);
      counts.push_back(junctions.queue(work.junctions[junction_of(part->slots[i])].all_slots()[0]).held().end);
    }

    work = part_of(std::move(work), Readiness::waiting);
    if (work.output_slots.empty()) return results;
    for (auto& [slot, array] : junctions.settle(work)) {
      resident.add_input(events.emplace_back(std::move(array)).span());
      inputs[slot] = resident.bindings().inputs.back();
    }
    counts.push_back(-1);
    const auto* kept = later_.find(counts);
    part = (kept != nullptr ? *kept : later_.add(counts, [&] { return make_part(work); })).get();
  }
}

}  // namespace wavefuse::core
