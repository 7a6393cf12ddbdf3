#include "target/cuda/recorder.hpp"

#include <algorithm>
#include <optional>

namespace wavefuse::core::cuda {
namespace {

constexpr std::size_t most_lanes = 4;
constexpr auto recording = "recording a CUDA graph";

struct Lane {
  Context::Owned<cudaStream_t> stream;
  std::optional<std::size_t> last_step;
};

}  // namespace

Context::Owned<cudaGraphExec_t> record(const Context& context,
                                       const std::vector<std::vector<std::size_t>>& dependencies,
                                       const std::function<void(std::size_t step, cudaStream_t)>& enqueue) {
  std::vector<Lane> lanes(most_lanes);
  for (Lane& lane : lanes) lane.stream = context.new_stream();
  std::vector<Context::Owned<cudaEvent_t>> finished(dependencies.size());
  for (auto& event : finished) event = context.new_event();
  const Context::Owned<cudaEvent_t> start = context.new_event();
  cudaStream_t origin = lanes[0].stream.get();

  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(origin, cudaStreamCaptureModeThreadLocal), recording);
  try {
    check(cudaEventRecord(start.get(), origin), recording);
    for (std::size_t step = 0; step < dependencies.size(); step++) {
      const std::vector<std::size_t>& earlier = dependencies[step];
      // Follow a step that must come first anyway. Otherwise take the lane that has been idle longest.
      auto lane = std::find_if(lanes.begin(), lanes.end(),
                               [&](const Lane& each) { return !earlier.empty() && each.last_step == earlier.back(); });
      if (lane == lanes.end()) {
        lane = std::min_element(lanes.begin(), lanes.end(),
                                [](const Lane& a, const Lane& b) { return a.last_step < b.last_step; });
      }
      if (!lane->last_step) check(cudaStreamWaitEvent(lane->stream.get(), start.get()), recording);
      for (const std::size_t other : earlier)
        check(cudaStreamWaitEvent(lane->stream.get(), finished[other].get()), recording);
      enqueue(step, lane->stream.get());
      check(cudaEventRecord(finished[step].get(), lane->stream.get()), recording);
      lane->last_step = step;
    }
    for (const Lane& lane : lanes) {
      if (lane.last_step) check(cudaStreamWaitEvent(origin, finished[*lane.last_step].get()), recording);
    }
  } catch (...) {
    if (cudaStreamEndCapture(origin, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(origin, &graph), recording);
  const Context::Owned<cudaGraph_t> owner = context.own(graph, cudaGraphDestroy);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0), recording);
  return context.own(executable, cudaGraphExecDestroy);
}

}  // namespace wavefuse::core::cuda
