// Compiling a graph for a device, and giving it buffers there.
#pragma once

#include "frontend/config/diagnostics.hpp"
#include "io/samples/samples.hpp"
#include "passes/make_plan.hpp"
#include "passes/rewrite.hpp"
#include "plan/backend.hpp"

namespace wavefuse::core {

struct ExecuteOptions {
  bool fuse = true;
  bool tune = false;       // time the candidate plans, and remember the winner
  bool measure = false;    // let the back end try alternatives; `tune` implies it
  bool check_fit = false;  // fail early, giving the size, if the plan with its inputs and outputs cannot fit
  std::optional<std::pair<int, int>> in_place;  // the slots of an input and an output that should share a buffer
  LoopWatch watch;
};

struct Compiled {
  Plan plan;
  std::unique_ptr<Executable> executable;
  bool in_place = false;  // it could do as `ExecuteOptions::in_place` asked

  std::int64_t peak_bytes() const { return core::peak_bytes(plan) + executable->work_bytes(); }
};

// The options, and the plan, that `compile` would use without tuning anew.
PlanOptions choose_options(const Graph& graph, const DeviceInfo& device, const ExecuteOptions& options);
Plan choose_plan(const Graph& graph, const DeviceInfo& device, const ExecuteOptions& options);
Compiled compile(const Graph& graph, Device& device, const ExecuteOptions& options);

// Stages that have no CUDA code, and so move data to the host and back, as warnings.
void warn_of_transfers(const Plan& plan, const Warn& warn);

// A run's inputs and outputs on a device, in the order of their slots.
class Residency {
 public:
  explicit Residency(Device& device, Stream stream = {}) : device_(device), bindings_{.stream = stream} {}

  Device& device() const { return device_; }
  const Bindings& bindings() const { return bindings_; }
  // Host memory must stay until `download` has returned. A device that can, uses it in place.
  void add_input(ConstHostSpan data);
  void add_output(HostSpan data);
  // These stay on the device. The generator has no inputs and one output.
  void generate_input(const Graph& generator);
  void add_input(std::int64_t bytes) { bindings_.inputs.push_back(allocate(bytes)); }
  void add_output(std::int64_t bytes) { bindings_.outputs.push_back(allocate(bytes)); }
  // Waits for the stream, and fills the host's outputs.
  void download();

 private:
  DeviceSpan allocate(std::size_t bytes);

  Device& device_;
  Bindings bindings_;
  std::vector<std::unique_ptr<Allocation>> allocations_;
  std::vector<std::pair<DeviceSpan, HostSpan>> downloads_;
};

// Warms up, then gives each run's milliseconds in ascending order. With `runs` 0 it takes about half a second.
std::vector<double> time_runs(Executable& executable, Device& device, const Bindings& bindings, int runs = 0);

}  // namespace wavefuse::core
