// Runs a graph whole, though its lengths may depend on the data: as far as they are known, and then again.
#pragma once

#include "exec/execute.hpp"
#include "passes/workload.hpp"
#include "target/cache/recently_used.hpp"

namespace wavefuse::core {

// One run at a time.
class EventProgram {
 public:
  struct Result {
    Sizes sizes;
    std::unique_ptr<Allocation> memory;
  };

  // Compiles what leads up to the first events.
  EventProgram(const Graph& graph, Device& device, const ExecuteOptions& options);

  const Compiled& first() const { return first_->compiled; }
  // Takes the graph's inputs, and gives its outputs when they are finished.
  std::vector<Result> run(std::vector<DeviceSpan> inputs, Stream stream);

 private:
  struct Part {
    Graph graph;
    std::vector<int> slots;  // of each output: as in Workload::output_slots
    Compiled compiled;
    std::vector<std::unique_ptr<Allocation>> packed;  // null for an output that the caller gets
  };

  std::unique_ptr<Part> make_part(const Workload& work) const;

  Device& device_;
  ExecuteOptions options_;
  Workload work_;
  std::unique_ptr<Part> first_;
  RecentlyUsed<Sizes, std::unique_ptr<Part>> later_{8};  // by the numbers of events so far
};

// The part of a result on the host. It is in `copy` unless the device works in the host's memory.
ConstHostSpan on_host(Device& device, DeviceSpan result, Stream stream, HostBuffer& copy);

}  // namespace wavefuse::core
