// What stands behind the public handles.
#pragma once

#include <mutex>

#include "exec/devices.hpp"
#include "exec/event_program.hpp"
#include "exec/load_source.hpp"
#include "io/job.hpp"
#include "target/cache/recently_used.hpp"
#include "wavefuse/pipeline.hpp"

namespace wavefuse {

// What messages call a config that has no file.
inline constexpr const char* text_config_name = "<text>";

using Specs = std::map<std::string, core::ArraySpec>;

// What tells one of a pipeline's plans from another.
struct PlanKey {
  Specs inputs;
  Specs gradients;                  // of outputs
  std::vector<std::string> wanted;  // inputs. With any, it is a backward pass.
  friend auto operator<=>(const PlanKey&, const PlanKey&) = default;
};

struct Plan::State {
  State(core::Job job, const PlanKey& key, std::shared_ptr<core::Device> device, const core::ExecuteOptions& options);

  // With events, what leads up to the first of them.
  const core::Compiled& first() const { return events ? events->first() : compiled; }

  // In this order, since what comes later needs what comes earlier until it is destroyed.
  core::Job job;
  std::shared_ptr<core::Device> device;
  core::Compiled compiled;
  std::optional<core::EventProgram> events;  // in its place
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  int fork_count;

  std::mutex mutex;  // for the rest, which is filled when it is first needed
  std::map<std::size_t, core::Residency> own_inputs;
  std::map<const Port*, std::unique_ptr<core::Allocation>> staging;
  core::Bindings bindings;
};

struct Pipeline::State {
  std::shared_ptr<const core::Recipe> recipe;
  Options options;
  core::DeviceChoice choice;

  std::mutex mutex;  // for the rest
  std::shared_ptr<core::Device> device;
  core::RecentlyUsed<PlanKey, std::shared_ptr<Plan::State>> plans{16};
};

// Arrays that lie in memory in the same way get the same spec, and so share a plan.
core::ArraySpec spec_of(const ArrayType& type);
std::vector<AxisInfo> public_axes(const std::vector<core::Axis>& axes);
DType public_type(core::DType dtype, core::Coding coding);
Port port_of(const std::string& name, const core::Node& node, core::Coding coding);
// Makes a graph and its ports those of its backward pass.
void differentiate(const PlanKey& key, core::Description& description, std::vector<Port>& inputs,
                   std::vector<Port>& outputs);
std::vector<Port> output_ports(const core::Job& job, const core::Graph& graph);
// `fork_count` is that of the time when the device was opened.
void check_not_forked(bool gpu, int fork_count);
core::Warn warnings_to(const Options& options);
core::ExecuteOptions execute_options(const Options& options);

inline Error public_error(const core::Error& error) {
  return {error.fault == core::Fault::input ? Error::Kind::input : Error::Kind::running, format_error(error)};
}

// Lets only wavefuse::Error out, for faults of ours.
template <class Work>
decltype(auto) translating_errors(const Work& work) {
  try {
    return work();
  } catch (const core::Error& error) {
    throw public_error(error);
  }
}

}  // namespace wavefuse
