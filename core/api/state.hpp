// What stands behind the public handles.
#pragma once

#include <list>
#include <mutex>

#include "runtime/run.hpp"
#include "wavefuse/pipeline.hpp"

namespace wavefuse {

struct Plan::State {
  State(core::Job job, std::shared_ptr<core::Device> device, const core::ExecuteOptions& options);

  // In this order, since what comes later needs what comes earlier until it is destroyed.
  core::Job job;
  std::shared_ptr<core::Device> device;
  core::Compiled compiled;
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
  std::list<std::pair<std::map<std::string, core::ArraySpec>, Plan>> plans;  // the latest first
};

// Lets only wavefuse::Error out, for faults of ours.
template <class Work>
decltype(auto) translating_errors(const Work& work) {
  try {
    return work();
  } catch (const core::Error& error) {
    throw Error(error.fault == core::Fault::input ? Error::Kind::input : Error::Kind::running, format_error(error));
  }
}

}  // namespace wavefuse
