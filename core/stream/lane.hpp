// Running a sweep's chunks on one device.
#pragma once

#include <mutex>

#include "exec/execute.hpp"
#include "exec/junctions.hpp"
#include "passes/split/chunk.hpp"
#include "stream/feeds.hpp"
#include "target/cache/recently_used.hpp"

namespace wavefuse::core {

class Reuse;

// What a device's lanes share: plans, whole inputs and the scans' state.
class Worker {
 public:
  struct Program {
    std::unique_ptr<Executable> executable;
    std::vector<std::shared_ptr<std::int64_t>> custom_offsets;
    std::vector<std::string> steps;  // each one's stages; none if they cannot be timed in the course of a run
    std::int64_t bytes = 0;
    bool needs_spare = false;  // it reads and writes a share, but cannot do so in place
    std::mutex starting;
  };

  Worker(Device& device, Feeds& feeds, const ExecuteOptions& options, Warn warn)
      : device(device), feeds(feeds), options_(options), warn_(std::move(warn)) {}

  std::shared_ptr<Program> program_for(const Chunk& chunk);
  // For an input that stays on the device from chunk to chunk.
  DeviceSpan resident(const Chunk::Input& input, std::int64_t bytes);
  // For a new graph, in which the states have these ids.
  void keep_only_states(const std::map<NodeId, NodeId>& ids);

  Device& device;
  Feeds& feeds;
  Junctions* junctions = nullptr;  // if the pieces that it reads are events
  Reuse* reuse = nullptr;

 private:
  ExecuteOptions options_;
  Warn warn_;
  RecentlyUsed<std::vector<std::int64_t>, std::shared_ptr<Program>> programs_{64};  // by signature
  std::map<std::pair<Chunk::Input::Kind, int>, Residency> resident_;
};

// The buffers and the stream for one chunk at a time. The calls come in this order, and only `load` needs the thread
// that drives the sweep.
class Lane {
 public:
  // `graph` is the sweep's, with its lengths known. Only a lane that `overlaps` others' work is worth pinned memory.
  Lane(Worker& worker, const Graph& graph, bool overlaps);

  // Optional: does the slow part of `load` for such a chunk, and reads nothing.
  void prepare(const Chunk& chunk);
  // Compiles, and reads what must be read in order. `share` is this device's part of a spread transform.
  // `places` has an entry for each output if any goes to the caller.
  void load(Chunk chunk, DeviceSpan share = {}, const std::vector<DeviceSpan>& places = {});
  // In place of the lane's own.
  void use_stream(Stream stream) { bindings_.stream = stream; }
  // Reads the rest, and queues the upload.
  void send();
  // Queues the run and the download. With `timed` it may wait for the run, and give the stages of its slowest step.
  std::optional<std::string> start(bool timed = false);
  void wait();

  const Chunk& chunk() const { return chunk_; }
  const std::vector<ConstHostSpan>& results() const { return results_; }
  // What belongs in the share, if it could not be computed there.
  const Allocation* spare() const { return spare_.get(); }

 private:
  void reserve(std::size_t bytes);
  void read_pieces(bool concurrent);
  void download_counted();

  Worker& worker_;
  std::vector<Node> inputs_;
  bool overlaps_;
  std::shared_ptr<void> stream_;
  // Inputs and then outputs, at the same offsets on both sides, so that each way takes one copy.
  std::shared_ptr<void> host_memory_;
  std::unique_ptr<Allocation> device_memory_;  // null if the device works in the host's
  std::unique_ptr<Allocation> spare_;
  HostSpan host_;
  DeviceSpan device_;
  std::size_t input_bytes_ = 0;
  std::size_t dense_bytes_ = 0;  // up to the outputs of which only some rows are written

  Chunk chunk_;
  std::shared_ptr<Worker::Program> program_;
  Bindings bindings_;
  std::vector<HostSpan> pieces_;
  std::vector<ConstHostSpan> results_;
};

}  // namespace wavefuse::core
