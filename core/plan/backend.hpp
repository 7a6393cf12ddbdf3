// What a back end module implements. This is internal: modules and the runtime come from one build.
// Everything that a module returns must be destroyed before it is unloaded, and before the Device that made it.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/memory.hpp"
#include "plan/plan.hpp"

namespace wavefuse::core {

// One run's buffers, by slot, each aligned to its dtype. A strided input's span starts at its element [0, 0, ...].
// Outputs overlap nothing else.
struct Bindings {
  std::vector<DeviceSpan> inputs;
  std::vector<DeviceSpan> outputs;
  Stream stream;
};

class Executable {
 public:
  virtual ~Executable() = default;
  // Queues one run. Runs of one executable happen one after another, on whichever threads and streams.
  virtual void run(const Bindings& bindings) = 0;
  // Runs once and waits. Gives each of the plan's steps' milliseconds.
  virtual std::vector<double> profile(const Bindings& bindings) = 0;
  // Memory held beyond the plan's buffers, such as cuFFT's work area.
  virtual std::int64_t work_bytes() const = 0;
};

class Allocation {
 public:
  virtual ~Allocation() = default;
  virtual DeviceSpan span() const = 0;
};

// Who hears from a loop, on the thread that runs it. Either may be empty.
struct LoopWatch {
  // Called about ten times a second, and may throw to end the run. A loop within another gives 0 of 0.
  std::function<void(std::int64_t done, std::int64_t rounds)> progress;
  std::function<void(const std::string& message, const Location& location)> warn;
};

struct CompileOptions {
  bool measure = false;      // let FFTW time its alternatives, and remember the best
  bool tune = false;         // the same for the variants of each generated kernel, which takes far longer
  bool check_steps = false;  // wait after each plugin's own kernel, so that its fault is pinned on it
  LoopWatch watch;
};

struct DeviceInfo {
  std::string id;    // "cpu" or "cuda:0"
  std::string name;  // the model
  std::int64_t memory_bytes = 0;
  Target target;
  std::string uuid;  // of a GPU: the same in every process, whatever number each has for it
};

// `count` pieces of `bytes` each, whose starts are a pitch apart.
struct PitchedCopy {
  std::size_t bytes;
  std::size_t count = 1;
  std::size_t from_pitch = bytes;
  std::size_t to_pitch = bytes;

  void on_host(const std::byte* from, std::byte* to) const {
    for (std::size_t i = 0; i < count; ++i) std::copy_n(from + i * from_pitch, bytes, to + i * to_pitch);
  }
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  virtual std::int64_t free_bytes() = 0;

  // Also runs the plan's setup steps.
  virtual std::unique_ptr<Executable> compile(Plan plan, const CompileOptions& options) = 0;

  virtual std::unique_ptr<Allocation> allocate(std::size_t bytes) = 0;
  // The same memory as this device sees it, if it needs no copy.
  virtual std::optional<DeviceSpan> share(ConstHostSpan memory) = 0;
  // These are queued: synchronize before touching the host side again.
  virtual void upload(ConstHostSpan from, DeviceSpan to, Stream stream) = 0;
  virtual void download(DeviceSpan from, HostSpan to, Stream stream) = 0;
  virtual void copy(DeviceSpan from, DeviceSpan to, const PitchedCopy& pieces, Stream stream) = 0;
  virtual void synchronize(Stream stream) = 0;

  // For streaming, which calls a device from several threads at once. These give host memory whose copies overlap other
  // work, and the handle of a new Stream that does not wait for others. Null means that the device needs neither.
  virtual std::shared_ptr<void> allocate_pinned(std::size_t /*bytes*/) { return nullptr; }
  virtual std::shared_ptr<void> create_stream() { return nullptr; }

  // The device's own milliseconds for what `work` queues on the stream.
  virtual double time(Stream stream, const std::function<void()>& work) = 0;
};

struct LibraryFile {
  std::string name;
  std::string path;  // empty if it was not found
};

class Backend {
 public:
  virtual ~Backend() = default;
  // The libraries that were really loaded, as in "cuFFT 12.0.0".
  virtual std::string versions() = 0;
  // Those that users install apart from wavefuse.
  virtual std::vector<LibraryFile> files() { return {}; }
  // Throws an Error that says why, if there are none.
  virtual std::vector<DeviceInfo> devices() = 0;
  // Why no code can be built for one of those, or else nothing.
  virtual std::string obstacle(const DeviceInfo& /*device*/) { return {}; }
  // `threads` is for the CPU, where 0 means all.
  virtual std::unique_ptr<Device> open(int index, int threads) = 0;
};

}  // namespace wavefuse::core

// A module's one exported symbol. The result lives until the module is unloaded.
extern "C" __attribute__((visibility("default"))) wavefuse::core::Backend* wavefuse_backend();
