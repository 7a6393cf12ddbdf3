#include "target/cuda/lanes.hpp"

namespace wavefuse::core::cuda {

Lanes::Lanes(const Context& context) : started_(context.new_event()) {
  for (int lane = 0; lane < Tiles::most_lanes; lane++) lanes_.push_back({context.new_stream(), context.new_event()});
}

void Lanes::branch(cudaStream_t stream, const std::function<void()>& work) const {
  constexpr auto doing = "sharing work among streams";
  check(cudaEventRecord(started_.get(), stream), doing);
  for (const Lane& lane : lanes_) check(cudaStreamWaitEvent(lane.stream.get(), started_.get()), doing);
  work();
  for (const Lane& lane : lanes_) {
    check(cudaEventRecord(lane.finished.get(), lane.stream.get()), doing);
    check(cudaStreamWaitEvent(stream, lane.finished.get()), doing);
  }
}

}  // namespace wavefuse::core::cuda
