#include <fmt/core.h>

#include "ir/events.hpp"
#include "plan/fork_count.hpp"
#include "state.hpp"

namespace wavefuse {
namespace {

// The memory that a strided array touches, relative to its element [0, 0, ...].
struct Reach {
  std::size_t before = 0;
  std::size_t after = 0;
};

Reach reach_of(const Port& port) {
  const ArrayType& type = port.type;
  if (type.strides.empty()) return {0, port.bytes};
  Reach reach{0, size_of(type.dtype)};
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    (type.strides[axis] < 0 ? reach.before : reach.after) +=
        (type.shape[axis] - 1) * std::abs(type.strides[axis]) * size_of(type.dtype);
  }
  return reach;
}

core::DeviceSpan checked_span(const Port& port, const void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (address == 0 && port.bytes != 0) core::reject(fmt::format("the pointer for '{}' is null", port.name));
  if (address % size_of(port.type.dtype) != 0) {
    core::reject(
        fmt::format("the pointer for '{}' is not aligned to its {} values", port.name, name_of(port.type.dtype)));
  }
  return core::DeviceSpan(address, reach_of(port).after);
}

void check_process(const Plan::State& state) { check_not_forked(state.first().plan.target.gpu, state.fork_count); }

void begin_run(Plan::State& state, std::size_t inputs, std::size_t outputs, void* stream) {
  check_process(state);
  if (inputs != state.inputs.size() || outputs != state.outputs.size()) {
    core::reject(fmt::format("the pipeline has {} inputs and {} outputs, but the run was given {} and {}",
                             state.inputs.size(), state.outputs.size(), inputs, outputs));
  }
  state.bindings.inputs.resize(inputs);
  state.bindings.outputs.resize(outputs);
  state.bindings.stream = {stream};
}

bool uses_own_source(const Plan::State& state, std::size_t slot, const void* pointer) {
  if (pointer != nullptr || slot >= state.job.sources().size()) return false;
  const core::InputSource& source = state.job.sources()[slot];
  return source.file || source.generator || source.stored;
}

core::DeviceSpan own_input(Plan::State& state, std::size_t slot) {
  auto found = state.own_inputs.find(slot);
  if (found == state.own_inputs.end()) {
    core::Residency residency(*state.device);
    make_resident(state.job.sources()[slot], residency);
    state.device->synchronize({});
    found = state.own_inputs.emplace(slot, std::move(residency)).first;
  }
  return found->second.bindings().inputs.front();
}

core::DeviceSpan staging(Plan::State& state, const Port& port, std::size_t bytes) {
  auto& allocation = state.staging[&port];
  if (!allocation) allocation = state.device->allocate(bytes);
  return allocation->span().subspan(0, bytes);
}

core::DeviceSpan host_input(Plan::State& state, const Port& port, const void* pointer) {
  const core::DeviceSpan given = checked_span(port, pointer);
  if (!state.first().plan.target.gpu) return given;
  const Reach reach = reach_of(port);
  const core::DeviceSpan copy = staging(state, port, reach.before + reach.after);
  state.device->upload({static_cast<const std::byte*>(pointer) - reach.before, copy.bytes()}, copy, {});
  return copy.subspan(reach.before, reach.after);
}

void bind_inputs(Plan::State& state, const std::vector<const void*>& inputs) {
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    state.bindings.inputs[slot] = uses_own_source(state, slot, inputs[slot])
                                      ? own_input(state, slot)
                                      : host_input(state, state.inputs[slot], inputs[slot]);
  }
}

void bind_inputs(Plan::State& state, const std::vector<DevicePointer>& inputs) {
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    const void* const pointer = inputs[slot].address;
    state.bindings.inputs[slot] =
        uses_own_source(state, slot, pointer) ? own_input(state, slot) : checked_span(state.inputs[slot], pointer);
  }
}

void refuse_events(const Plan::State& state) {
  if (state.events) core::reject("this pipeline finds events", "run it with collect_on_host or collect_on_device");
}

std::vector<core::EventProgram::Result> run_into_new(Plan::State& state) {
  if (state.events) return state.events->run(state.bindings.inputs, state.bindings.stream);
  std::vector<core::EventProgram::Result> results;
  for (const Port& port : state.outputs) {
    results.push_back({port.type.shape, state.device->allocate(port.bytes)});
    state.bindings.outputs[results.size() - 1] = results.back().memory->span();
  }
  state.compiled.executable->run(state.bindings);
  state.device->synchronize(state.bindings.stream);
  return results;
}

// The device outlasts its memory.
std::shared_ptr<const void> owning(const Plan::State& state, std::unique_ptr<core::Allocation> memory) {
  const auto* address = reinterpret_cast<const void*>(memory->span().address());
  return {std::make_shared<std::pair<std::shared_ptr<core::Device>, std::unique_ptr<core::Allocation>>>(
              state.device, std::move(memory)),
          address};
}

template <class Pointer>
std::vector<Plan::Result> collect(Plan::State& state, const std::vector<Pointer>& inputs, void* stream) {
  const std::lock_guard lock(state.mutex);
  begin_run(state, inputs.size(), state.outputs.size(), stream);
  bind_inputs(state, inputs);
  std::vector<Plan::Result> results;
  for (auto& [sizes, memory] : run_into_new(state)) {
    Plan::Result& result = results.emplace_back(Plan::Result{{state.outputs[results.size()].type.dtype, sizes}});
    if (std::is_same_v<Pointer, DevicePointer> || !state.first().plan.target.gpu) {
      result.data = owning(state, std::move(memory));
    } else {
      const auto copy = std::make_shared<core::HostBuffer>();
      result.data = {copy, on_host(*state.device, memory->span(), {}, *copy).data()};
    }
  }
  return results;
}

}  // namespace

Port port_of(const std::string& name, const core::Node& node, core::Coding coding) {
  Port port{name, {public_type(node.dtype, coding)}};
  for (const core::Extent& length : node.shape) port.type.shape.push_back(length.known() ? length.value() : -1);
  if (symbols_of(node.shape) == 0) port.bytes = bytes_of(node) / size_of(node.dtype) * size_of(port.type.dtype);
  return port;
}

std::vector<Port> output_ports(const core::Job& job, const core::Graph& graph) {
  std::vector<Port> ports;
  for (const core::OutputEntry& entry : job.recipe().config.outputs) {
    const core::Node& node = graph[graph.outputs[ports.size()]];
    ports.emplace_back(port_of(entry.name, node, coding_for(node))).axes = public_axes(node.axes);
  }
  return ports;
}

void check_not_forked(bool gpu, int fork_count) {
  if (!gpu || fork_count == core::fork_count()) return;
  throw core::Error(core::Fault::running,
                    "this process was forked after its parent had used the GPU, which CUDA forbids",
                    "start worker processes with spawn or exec, or use the device 'cpu'");
}

Plan::State::State(core::Job given_job, const PlanKey& key, std::shared_ptr<core::Device> given_device,
                   const core::ExecuteOptions& options)
    : job(std::move(given_job)), device(std::move(given_device)), fork_count(core::fork_count()) {
  core::Description description = job.describe({.sinks = false});
  core::Graph& graph = description.graph;
  for (const core::InputSource& source : job.sources()) {
    inputs.push_back(port_of(source.name, graph[graph.inputs[inputs.size()]], source.coding));
    inputs.back().type.strides = source.strides;
  }
  outputs = output_ports(job, graph);
  if (!key.wanted.empty()) differentiate(key, description, inputs, outputs);
  core::Builder builder(graph);
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
    graph.outputs[slot] = encoded(builder, graph.outputs[slot], spec_of({outputs[slot].type.dtype}).coding);
  }
  core::ExecuteOptions watched = options;
  watched.watch.warn = job.recipe().warn;
  if (has_events(graph)) {
    events.emplace(graph, *device, watched);
  } else {
    compiled = compile(graph, *device, watched);
  }
  warn_of_transfers(first().plan, job.recipe().warn);
}

const std::vector<Port>& Plan::inputs() const { return state_->inputs; }
const std::vector<Port>& Plan::outputs() const { return state_->outputs; }
bool Plan::finds_events() const { return state_->events.has_value(); }
const std::string& Plan::device() const { return state_->device->info().id; }
int Plan::kernel_count() const { return static_cast<int>(state_->first().plan.steps.size()); }
std::int64_t Plan::peak_bytes() const { return state_->first().peak_bytes(); }

void Plan::run_on_device(const std::vector<DevicePointer>& inputs, const std::vector<DevicePointer>& outputs,
                         void* stream) const {
  translating_errors([&] {
    State& state = *state_;
    const std::lock_guard lock(state.mutex);
    refuse_events(state);
    begin_run(state, inputs.size(), outputs.size(), stream);
    bind_inputs(state, inputs);
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
      state.bindings.outputs[slot] = checked_span(state.outputs[slot], outputs[slot].address);
    }
    state.compiled.executable->run(state.bindings);
  });
}

void Plan::run_on_host(const std::vector<const void*>& inputs, const std::vector<void*>& outputs) const {
  translating_errors([&] {
    State& state = *state_;
    const bool gpu = state.first().plan.target.gpu;
    const std::lock_guard lock(state.mutex);
    refuse_events(state);
    begin_run(state, inputs.size(), outputs.size(), nullptr);
    bind_inputs(state, inputs);
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
      const core::DeviceSpan given = checked_span(state.outputs[slot], outputs[slot]);
      state.bindings.outputs[slot] = gpu ? staging(state, state.outputs[slot], given.bytes()) : given;
    }
    state.compiled.executable->run(state.bindings);
    for (std::size_t slot = 0; gpu && slot < outputs.size(); ++slot) {
      const core::DeviceSpan result = state.bindings.outputs[slot];
      state.device->download(result, {static_cast<std::byte*>(outputs[slot]), result.bytes()}, {});
    }
    state.device->synchronize({});
  });
}

std::vector<Plan::Result> Plan::collect_on_host(const std::vector<const void*>& inputs) const {
  return translating_errors([&] { return collect(*state_, inputs, nullptr); });
}

std::vector<Plan::Result> Plan::collect_on_device(const std::vector<DevicePointer>& inputs, void* stream) const {
  return translating_errors([&] { return collect(*state_, inputs, stream); });
}

std::shared_ptr<const DevicePointer> Plan::allocate(std::size_t bytes) const {
  struct Owner {
    std::shared_ptr<core::Device> device;
    std::unique_ptr<core::Allocation> allocation;
    DevicePointer pointer;
  };
  return translating_errors([&] {
    check_process(*state_);
    const auto owner = std::make_shared<Owner>(Owner{state_->device, state_->device->allocate(bytes)});
    owner->pointer = DevicePointer(reinterpret_cast<const void*>(owner->allocation->span().address()));
    return std::shared_ptr<const DevicePointer>(owner, &owner->pointer);
  });
}

void Plan::synchronize(void* stream) const {
  translating_errors([&] { state_->device->synchronize({stream}); });
}

}  // namespace wavefuse
