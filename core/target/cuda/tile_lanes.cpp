#include "target/cuda/tile_lanes.hpp"

namespace wavefuse::core::cuda {

TileLanes::TileLanes(const Context& context, const Plan& plan, std::int64_t work_area_bytes)
    : plan_(plan), tiles_(plan.tiles.value_or(Tiles{})), started_(context.new_event()) {
  for (int lane = 0; lane < Tiles::lanes; lane++) {
    lanes_.push_back({context.new_stream(), context.new_event(),
                      lane > 0 ? context.allocate(plan.arena_bytes + work_area_bytes) : nullptr});
  }
}

void TileLanes::enqueue(const Frame& first, cudaStream_t stream,
                        const std::function<void(const Frame&, cudaStream_t)>& steps) const {
  constexpr auto doing = "sharing tiles among streams";
  check(cudaEventRecord(started_.get(), stream), doing);
  for (const Lane& lane : lanes_) check(cudaStreamWaitEvent(lane.stream.get(), started_.get()), doing);
  for (std::int64_t tile = 0; tile < tiles_.count(); tile++) {
    const Lane& lane = lanes_[tiles_.lane(tile)];
    auto* const own = static_cast<std::byte*>(lane.memory.get());
    Frame frame{{}, own != nullptr ? own + plan_.arena_bytes : first.work_area, tiles_.lane(tile)};
    for (std::size_t i = 0; i < plan_.buffers.size(); i++) {
      const Buffer& buffer = plan_.buffers[i];
      frame.buffers.push_back(own != nullptr && buffer.place == Buffer::Place::arena
                                  ? own + buffer.offset
                                  : static_cast<std::byte*>(first.buffers[i]) +
                                        tiles_.first_row(tile) * tiles_.row_bytes(buffer));
    }
    steps(frame, lane.stream.get());
  }
  for (const Lane& lane : lanes_) {
    check(cudaEventRecord(lane.finished.get(), lane.stream.get()), doing);
    check(cudaStreamWaitEvent(stream, lane.finished.get()), doing);
  }
}

}  // namespace wavefuse::core::cuda
