// Running a sweep's chunks on one device.
#pragma once

#include <list>
#include <mutex>

#include "runtime/execute.hpp"
#include "runtime/feeds.hpp"
#include "split/chunk.hpp"

namespace wavefuse::core {

// What a device's lanes share: plans, whole inputs and the scans' state.
class Worker {
 public:
  struct Program {
    std::vector<std::int64_t> signature;
    std::unique_ptr<Executable> executable;
    std::vector<std::shared_ptr<std::int64_t>> custom_offsets;
    std::int64_t bytes = 0;
    bool needs_spare = false;  // it reads and writes a share, but cannot do so in place
    std::mutex starting;
  };

  Worker(Device& device, Feeds& feeds, const ExecuteOptions& options, Warn warn)
      : device(device), feeds(feeds), options_(options), warn_(std::move(warn)) {}

  std::shared_ptr<Program> program_for(const Chunk& chunk);
  // For an input that stays on the device from chunk to chunk.
  DeviceSpan resident(const Chunk::Input& input, std::int64_t bytes);

  Device& device;
  Feeds& feeds;

 private:
  ExecuteOptions options_;
  Warn warn_;
  std::list<std::shared_ptr<Program>> programs_;  // the most recently used first
  std::map<std::pair<Chunk::Input::Kind, int>, DeviceSpan> resident_;
  std::vector<std::unique_ptr<Allocation>> allocations_;
};

// The buffers and the stream for one chunk at a time. The calls come in this order, and only `load` needs the thread
// that drives the sweep.
class Lane {
 public:
  // `graph` is the sweep's, with its lengths known.
  Lane(Worker& worker, const Graph& graph);

  // Compiles, and reads what must be read in order. `share` is this device's part of a spread transform.
  void load(Chunk chunk, DeviceSpan share = {});
  // Reads the rest, and queues the upload.
  void send();
  // Queues the run and the download.
  void start();
  void wait();
  // Those three in one.
  void run();

  const Chunk& chunk() const { return chunk_; }
  const std::vector<ConstHostSpan>& results() const { return results_; }
  // What belongs in the share, if it could not be computed there.
  const Allocation* spare() const { return spare_.get(); }

 private:
  void reserve(std::size_t bytes);
  void read_pieces(bool concurrent);

  Worker& worker_;
  std::vector<Node> inputs_;
  std::shared_ptr<void> stream_;
  // Inputs and then outputs, at the same offsets on both sides, so that each way takes one copy.
  std::shared_ptr<void> host_memory_;
  std::unique_ptr<Allocation> device_memory_;  // null if the device works in the host's
  std::unique_ptr<Allocation> spare_;
  HostSpan host_;
  DeviceSpan device_;
  std::size_t input_bytes_ = 0;
  std::size_t used_bytes_ = 0;

  Chunk chunk_;
  std::shared_ptr<Worker::Program> program_;
  Bindings bindings_;
  std::vector<HostSpan> pieces_;
  std::vector<ConstHostSpan> results_;
};

}  // namespace wavefuse::core
